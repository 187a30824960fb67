#ifndef ASSAY_BACKENDS_CPU_WINDOW_H_
#define ASSAY_BACKENDS_CPU_WINDOW_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "backends/kernel.h"
#include "validator/ir/attributes/sliding_window.h"

namespace assay::cpu {

// In a choice of method, an image of open size is taken to be this large.
inline constexpr int64_t kOpenExtent = 64;

// Tap t of output position p reads p * stride + t * dilation - pad.
struct Axis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad = 0;

  bool reads_padding() const {
    return pad != 0 || (output - 1) * stride + (taps - 1) * dilation >= input;
  }
  // Those of an output's taps that read no padding, and where the first does.
  struct Taps {
    int64_t first;
    int64_t count;
    int64_t position;
  };
  Taps TapsInside(int64_t position) const;
  // Each position reads itself alone.
  bool is_identity() const {
    return taps == 1 && stride == 1 && !reads_padding() && input == output;
  }
};

// A window that slides over [batch, z, y, x, channels]. An image is what lies
// at one batch index and one z.
struct Window {
  int64_t batch = 1;
  Axis z;
  Axis y;
  Axis x;
  // Of the input.
  int64_t channels = 1;

  int64_t output_images() const { return batch * z.output; }
  int64_t output_pixels() const {
    return output_images() * y.output * x.output;
  }
  // The image of the input that a tap along z reads, or -1 for padding.
  int64_t InputImage(int64_t output_image, int64_t tap) const {
    if (z.is_identity()) return output_image;
    const int64_t slice =
        output_image % z.output * z.stride + tap * z.dilation - z.pad;
    return slice >= 0 && slice < z.input
               ? output_image / z.output * z.input + slice
               : -1;
  }
  // Those that an output reads and the outputs before it did not.
  int64_t fresh_pixels() const {
    return z.taps * std::min(y.stride, y.taps) * std::min(x.stride, x.taps);
  }
};

// The spatial axes of a Window.
enum Along : uint8_t { kZ, kY, kX };
using Sizes = std::array<int64_t, 3>;

// Declines all but one to three spatial axes with the channels last.
absl::Status SupportsWindow(const SlidingWindow& window);
// The outer axes that a window lacks count as one position long.
SlidingWindow WithThreeAxes(SlidingWindow window);
Sizes WithThreeAxes(std::span<const int64_t> sizes);
Sizes SpatialSizes(const TensorView& image,
                   Layout layout = Layout::kChannelsLast);
// Of a window with three axes, between the first input and the output, in
// either layout.
Window WindowOf(const SlidingWindow& window, const Sizes& sizes,
                const Operands& operands);
// The rows of a matrix as the pixels of an image that is one pixel high.
Window WindowOverRows(int64_t rows, int64_t depth);

// A rectangle of one image's output pixels.
struct Tile {
  int64_t image;
  int64_t y;
  int64_t x;
  int64_t rows;
  int64_t columns;
  // The index of its first pixel in the whole output.
  int64_t first_pixel;
};

// Covers a window's output with tiles. Those at the far edges may be smaller.
class Tiling {
 public:
  Tiling(const Window& window, int64_t rows, int64_t columns);

  int64_t width() const { return width_; }
  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  int64_t count() const { return images_ * down_ * across_; }
  Tile operator[](int64_t index) const;

 private:
  int64_t images_, height_, width_;
  int64_t rows_, columns_;
  int64_t down_, across_;
};

// The size of equal parts of `total` that are no larger than `limit`, and whose
// number is a multiple of `threads`.
int64_t EqualPart(int64_t total, int64_t limit, int threads = 1);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_WINDOW_H_
