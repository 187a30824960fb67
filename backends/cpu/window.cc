#include "backends/cpu/window.h"

#include <algorithm>

#include "backends/cpu/memory.h"

namespace assay::cpu {

absl::Status SupportsWindow(const SlidingWindow& window) {
  if (window.layout != Layout::kChannelsLast || window.axes.size() != 2) {
    return Decline("it takes only two spatial axes, with the channels last");
  }
  if (window.crops()) return Decline("it takes no negative padding");
  if (window.may_overhang())
    return Decline("it takes no window that may overhang the padding");
  return absl::OkStatus();
}

Window WindowOf(const SlidingWindow& window, int64_t height, int64_t width,
                const Operands& operands) {
  const Extents& input = operands.input(0).dims;
  const Extents& output = operands.output().dims;
  const auto along = [&](int axis, int64_t taps) {
    const int64_t from = input[axis + 1];
    const int64_t to = output[axis + 1];
    // A step that is never taken is left out, so that offsets stay small.
    return Axis{.input = from,
                .output = to,
                .taps = taps,
                .stride = to > 1 ? window.axes[axis].stride : 1,
                .dilation = taps > 1 ? window.axes[axis].dilation : 1,
                .pad = window.PadBefore(axis, from, taps, to)};
  };
  return {.batch = input[0],
          .y = along(0, height),
          .x = along(1, width),
          .channels = input[3]};
}

Window WindowOverRows(int64_t rows, int64_t depth) {
  return {.x = {.input = rows, .output = rows}, .channels = depth};
}

Tiling::Tiling(const Window& window, int64_t rows, int64_t columns)
    : batch_(window.batch),
      height_(window.y.output),
      width_(window.x.output),
      rows_(std::min(rows, height_)),
      columns_(std::min(columns, width_)),
      down_(DivideUp(height_, rows_)),
      across_(DivideUp(width_, columns_)) {}

Tile Tiling::operator[](int64_t index) const {
  const int64_t band = index / across_;
  const int64_t image = band / down_;
  const int64_t y = band % down_ * rows_;
  const int64_t x = index % across_ * columns_;
  return {.image = image,
          .y = y,
          .x = x,
          .rows = std::min(rows_, height_ - y),
          .columns = std::min(columns_, width_ - x),
          .first_pixel = (image * height_ + y) * width_ + x};
}

int64_t EqualPart(int64_t total, int64_t limit, int threads) {
  return DivideUp(
      total, RoundUp(DivideUp(total, std::max<int64_t>(limit, 1)), threads));
}

}  // namespace assay::cpu
