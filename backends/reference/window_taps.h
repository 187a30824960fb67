#ifndef ASSAY_BACKENDS_REFERENCE_WINDOW_TAPS_H_
#define ASSAY_BACKENDS_REFERENCE_WINDOW_TAPS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "validator/ir/attributes/sliding_window.h"
#include "validator/ir/shape.h"

namespace assay::reference {

// Finds the input pixels that each output pixel reads, and leaves out padding.
// A pixel is a position on all axes but the channels, counted in row-major
// order.
class WindowTaps {
 public:
  // `input` and `output` are shapes in the window's layout, and `extents` are
  // the window's. A transposed window slides over the output instead.
  WindowTaps(const SlidingWindow& window, std::span<const int64_t> extents,
             const Extents& input, const Extents& output,
             bool transposed = false);

  int64_t output_pixels() const { return output_pixels_; }

  void MoveTo(int64_t output_pixel);

  // Of the current output pixel.
  int64_t image() const { return image_; }
  int64_t count() const { return count_; }
  // The input position of the first tap along a spatial axis.
  int64_t first(int axis) const { return axes_[axis].taps.first.input; }
  // With the taps that fall on padding. Saturates.
  int64_t PaddedCount() const;

  // Calls `visit(input pixel)`, with the pixels ascending.
  template <typename Visit>
  void ForEachPixel(const Visit& visit) const {
    ForEachTap([&](int64_t pixel, int64_t /*tap*/) { visit(pixel); });
  }
  // Calls `visit(input pixel, position in the window)`. That position wraps
  // around in a window that is larger than any tensor.
  template <typename Visit>
  void ForEachTap(const Visit& visit) const {
    if (count_ > 0) Descend(0, image_, 0, visit);
  }

 private:
  // A position in the input and in the window, along one axis.
  struct Tap {
    int64_t input;
    int64_t window;
  };

  // Evenly spaced.
  struct Taps {
    Tap operator[](int64_t i) const {
      return {first.input + i * step.input, first.window + i * step.window};
    }

    Tap first = {};
    Tap step = {};
    int64_t count = 0;
  };

  struct Axis {
    Taps TapsAt(int64_t position) const;
    Taps TransposedTapsAt(int64_t position) const;

    int64_t input;
    int64_t output;
    int64_t window;
    int64_t stride;
    int64_t dilation;
    int64_t pad_before;
    int64_t pad_after;
    // Those of the current output pixel.
    Taps taps;
  };

  // `pixel` and `tap` count the axes before `axis`.
  template <typename Visit>
  void Descend(size_t axis, int64_t pixel, uint64_t tap,
               const Visit& visit) const {
    const Axis& along = axes_[axis];
    for (int64_t i = 0; i < along.taps.count; ++i) {
      const int64_t inner_pixel = pixel * along.input + along.taps[i].input;
      const uint64_t inner_tap = tap * along.window + along.taps[i].window;
      if (axis + 1 < axes_.size()) {
        Descend(axis + 1, inner_pixel, inner_tap, visit);
      } else {
        visit(inner_pixel, static_cast<int64_t>(inner_tap));
      }
    }
  }

  bool transposed_;
  int64_t output_pixels_;
  std::vector<Axis> axes_;
  int64_t image_ = 0;
  int64_t count_ = 0;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_WINDOW_TAPS_H_
