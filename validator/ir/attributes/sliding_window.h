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
  // Unless the window has `same_padding`.
  int64_t pad_before = 0;
  int64_t pad_after = 0;
};

struct SlidingWindow {
  Layout layout = Layout::kChannelsLast;
  // Pads so that the output has ceil(input / stride) positions, with the odd
  // one after.
  bool same_padding = false;
  // One for each spatial axis, outermost first.
  std::vector<WindowAxis> axes;

  // Output position p reads from p * stride - PadBefore() on.
  int64_t PadBefore(int axis, int64_t input, int64_t window,
                    int64_t output) const {
    const WindowAxis& along = axes[axis];
    if (!same_padding) return along.pad_before;
    const int64_t reach =
        (output - 1) * along.stride + (window - 1) * along.dilation + 1;
    return std::max<int64_t>(reach - input, 0) / 2;
  }
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_SLIDING_WINDOW_H_
