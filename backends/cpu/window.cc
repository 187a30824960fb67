#include "backends/cpu/window.h"

#include <algorithm>

#include "backends/cpu/memory.h"
#include "backends/reference/channel_order.h"

namespace assay::cpu {

Axis::Taps Axis::TapsInside(int64_t position) const {
  const int64_t start = position * stride - pad;
  const auto taps_below = [&](int64_t bound) {
    const int64_t distance = std::max<int64_t>(bound - start, 0);
    return std::min(taps,
                    dilation == 1 ? distance : DivideUp(distance, dilation));
  };
  const int64_t first = taps_below(0);
  const int64_t count = taps_below(input) - first;
  return count > 0 ? Taps{first, count, start + first * dilation} : Taps{};
}

absl::Status SupportsWindow(const SlidingWindow& window) {
  if (window.layout != Layout::kChannelsLast || window.axes.empty() ||
      window.axes.size() > Sizes().size()) {
    return Decline(
        "it takes only one to three spatial axes, with the channels last");
  }
  if (window.crops()) return Decline("it takes no negative padding");
  return absl::OkStatus();
}

SlidingWindow WithThreeAxes(SlidingWindow window) {
  window.axes.insert(window.axes.begin(), Sizes().size() - window.axes.size(),
                     {});
  return window;
}

Sizes WithThreeAxes(std::span<const int64_t> sizes) {
  Sizes all = {1, 1, 1};
  std::ranges::copy_backward(sizes, all.end());
  return all;
}

Sizes SpatialSizes(const TensorView& image, Layout layout) {
  return WithThreeAxes(reference::SpatialExtents(image.dims, layout));
}

Window WindowOf(const SlidingWindow& window, const Sizes& sizes,
                const Operands& operands) {
  const TensorView& input = operands.input(0);
  const auto along = [&](Along axis) {
    const int64_t from = SpatialSizes(input, window.layout)[axis];
    const int64_t to = SpatialSizes(operands.output(), window.layout)[axis];
    const int64_t taps = sizes[axis];
    // A step that is never taken is left out, so that offsets stay small.
    return Axis{.input = from,
                .output = to,
                .taps = taps,
                .stride = to > 1 ? window.axes[axis].stride : 1,
                .dilation = taps > 1 ? window.axes[axis].dilation : 1,
                .pad = window.PadBefore(axis, from, taps, to)};
  };
  return {input.dims[0], along(kZ), along(kY), along(kX),
          window.layout == Layout::kChannelsLast ? input.dims.back()
                                                 : input.dims[1]};
}

Window WindowOverRows(int64_t rows, int64_t depth) {
  return {.x = {.input = rows, .output = rows}, .channels = depth};
}

Tiling::Tiling(const Window& window, int64_t rows, int64_t columns)
    : images_(window.output_images()),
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
