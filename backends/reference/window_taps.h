#ifndef ASSAY_BACKENDS_REFERENCE_WINDOW_TAPS_H_
#define ASSAY_BACKENDS_REFERENCE_WINDOW_TAPS_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "backends/kernel.h"
#include "validator/ir/attributes/sliding_window.h"

namespace assay::reference {

// Declines a window that WindowTaps cannot follow.
absl::Status SupportsWindow(const SlidingWindow& window);

// Finds the input pixels that each output pixel reads, and leaves out padding.
// A pixel is a position on all axes but the channels, counted in row-major
// order.
class WindowTaps {
 public:
  static constexpr int kMostAxes = 3;

  // From input 0 to the output. `extents` are the window's. Of a
  // kTransposeConv, the window slides over the output instead.
  WindowTaps(const Operands& operands, const SlidingWindow& window,
             std::span<const int64_t> extents);

  int64_t output_pixels() const { return output_pixels_; }

  void MoveTo(int64_t output_pixel);

  // Of the current output pixel.
  int64_t image() const { return image_; }
  int64_t count() const {
    return axes_[0].taps.size() * axes_[1].taps.size() * axes_[2].taps.size();
  }

  // Calls `visit(input pixel)`, with the pixels ascending.
  template <typename Visit>
  void ForEachPixel(const Visit& visit) const {
    ForEach([&](int64_t pixel, const Tap&, const Tap&, const Tap&) {
      visit(pixel);
    });
  }
  // Calls `visit(input pixel, position in the window)`. Only for a window that
  // is a tensor, so that its positions can be counted.
  template <typename Visit>
  void ForEachTap(const Visit& visit) const {
    ForEach([&](int64_t pixel, const Tap& z, const Tap& y, const Tap& x) {
      visit(pixel, (z.window * axes_[1].window + y.window) * axes_[2].window +
                       x.window);
    });
  }

 private:
  struct Tap {
    int32_t input;
    int32_t window;
  };

  struct Axis {
    void Gather(int64_t position);
    void GatherTransposed(int64_t position);

    int64_t input = 1;
    int64_t output = 1;
    int64_t window = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t pad_before = 0;
    // Those of the current output pixel.
    std::vector<Tap> taps;
  };

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    if (count() == 0) return;
    for (const Tap& z : axes_[0].taps) {
      const int64_t plane = image_ * axes_[0].input + z.input;
      for (const Tap& y : axes_[1].taps) {
        const int64_t row = plane * axes_[1].input + y.input;
        for (const Tap& x : axes_[2].taps)
          visit(row * axes_[2].input + x.input, z, y, x);
      }
    }
  }

  bool transposed_;
  int64_t output_pixels_;
  // With fewer axes, the outer ones have extent 1.
  std::array<Axis, kMostAxes> axes_;
  int64_t image_ = 0;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_WINDOW_TAPS_H_
