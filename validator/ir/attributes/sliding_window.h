#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_SLIDING_WINDOW_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_SLIDING_WINDOW_H_

#include <algorithm>
#include <cstdint>
#include <vector>

namespace assay {

enum class Layout : uint8_t {
  // [batch, spatial..., channels]
  kChannelsLast,
  // [batch, channels, spatial...]
  kChannelsFirst,
};

// How a window moves along one spatial axis.
struct WindowAxis {
  int64_t stride = 1;
  int64_t dilation = 1;
  // Unless the window has `same_padding`. A negative amount crops.
  int64_t pad_before = 0;
  int64_t pad_after = 0;
  // Of a transposed window: more positions at the end of the output, which
  // count before any padding is taken off.
  int64_t output_padding = 0;
};

// Whether a window may stick out past the end of the padded input, always by
// less than a stride. It then reads only what is there.
enum class WindowFit : uint8_t {
  // It may not. One that is a little too large gives an empty output.
  kInsideOrEmpty,
  // It may not, and must fit at least once.
  kInside,
  // Only a window that fits nowhere may.
  kOnlyOverhangs,
  // The count of positions is rounded up, if the last starts before the end of
  // the input.
  kLastOverhangs,
};

struct SlidingWindow {
  Layout layout = Layout::kChannelsLast;
  // Pads so that the output has ceil(input / stride) positions.
  bool same_padding = false;
  // Where such padding is odd, the odd one goes before and not after.
  bool odd_padding_before = false;
  WindowFit fit = WindowFit::kInsideOrEmpty;
  // One for each spatial axis, outermost first. Empty if only the operands tell
  // how many there are: see WithRank().
  std::vector<WindowAxis> axes;

  // With a default for each axis that `axes` leaves open.
  SlidingWindow WithRank(int spatial_rank) const {
    SlidingWindow window = *this;
    if (axes.empty()) window.axes.resize(spatial_rank);
    return window;
  }

  bool may_overhang() const {
    return !same_padding && (fit == WindowFit::kOnlyOverhangs ||
                             fit == WindowFit::kLastOverhangs);
  }
  bool crops() const {
    return std::ranges::any_of(axes, [](const WindowAxis& along) {
      return along.pad_before < 0 || along.pad_after < 0;
    });
  }

  // Output position p reads from p * stride - PadBefore() on.
  int64_t PadBefore(int axis, int64_t input, int64_t window,
                    int64_t output) const {
    const WindowAxis& along = axes[axis];
    if (!same_padding) return along.pad_before;
    const int64_t reach = (output - 1) * along.stride +
                          (window - 1) * along.dilation + 1 +
                          along.output_padding;
    const int64_t total = std::max<int64_t>(reach - input, 0);
    return odd_padding_before ? total - total / 2 : total / 2;
  }
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_SLIDING_WINDOW_H_
