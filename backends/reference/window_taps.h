#ifndef ASSAY_BACKENDS_REFERENCE_WINDOW_TAPS_H_
#define ASSAY_BACKENDS_REFERENCE_WINDOW_TAPS_H_

#include <array>
#include <cstdint>
#include <span>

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
    return axes_[0].taps.count * axes_[1].taps.count * axes_[2].taps.count;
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

    int64_t input = 1;
    int64_t output = 1;
    int64_t window = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t pad_before = 0;
    // Those of the current output pixel.
    Taps taps;
  };

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    if (count() == 0) return;
    const auto& [depth, height, width] = axes_;
    for (int64_t z = 0; z < depth.taps.count; ++z) {
      const int64_t plane = image_ * depth.input + depth.taps[z].input;
      for (int64_t y = 0; y < height.taps.count; ++y) {
        const int64_t row = plane * height.input + height.taps[y].input;
        for (int64_t x = 0; x < width.taps.count; ++x) {
          visit(row * width.input + width.taps[x].input, depth.taps[z],
                height.taps[y], width.taps[x]);
        }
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
