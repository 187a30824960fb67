#include "backends/reference/window_taps.h"

#include <algorithm>
#include <numeric>

#include "backends/reference/channel_order.h"
#include "base/saturating.h"

namespace assay::reference {
namespace {

// The fewest steps that cover `distance`, which may be negative.
int64_t StepsToCover(int64_t distance, int64_t step) {
  return distance <= 0 ? 0 : (distance + step - 1) / step;
}

}  // namespace

WindowTaps::WindowTaps(const SlidingWindow& window,
                       std::span<const int64_t> extents, const Extents& input,
                       const Extents& output, bool transposed)
    : transposed_(transposed), output_pixels_(output[0]) {
  const int rank = static_cast<int>(extents.size());
  const SlidingWindow ranked = window.WithRank(rank);
  for (int i = 0; i < rank; ++i) {
    const WindowAxis& along = ranked.axes[i];
    const int64_t in = SpatialExtents(input, window.layout)[i];
    const int64_t out = SpatialExtents(output, window.layout)[i];
    output_pixels_ *= out;
    axes_.push_back(
        {.input = in,
         .output = out,
         .window = extents[i],
         .stride = along.stride,
         .dilation = along.dilation,
         .pad_before = transposed ? ranked.PadBefore(i, out, extents[i], in)
                                  : ranked.PadBefore(i, in, extents[i], out),
         // Enough for any window that starts before the end of the input.
         .pad_after = window.same_padding ? extents[i] * along.dilation
                                          : along.pad_after});
  }
}

void WindowTaps::MoveTo(int64_t output_pixel) {
  count_ = 1;
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
    const int64_t position = output_pixel % axis->output;
    axis->taps =
        transposed_ ? axis->TransposedTapsAt(position) : axis->TapsAt(position);
    count_ *= axis->taps.count;
    output_pixel /= axis->output;
  }
  image_ = output_pixel;
}

int64_t WindowTaps::PaddedCount() const {
  int64_t count = 1;
  for (const Axis& axis : axes_) {
    const auto [input, window] = axis.taps.first;
    const int64_t origin = input - window * axis.dilation;
    const int64_t room = axis.input + axis.pad_after - origin;
    count = SaturatingMul(
        count, std::min(axis.window, StepsToCover(room, axis.dilation)));
  }
  return count;
}

WindowTaps::Taps WindowTaps::Axis::TapsAt(int64_t position) const {
  const int64_t origin = position * stride - pad_before;
  const int64_t first = StepsToCover(-origin, dilation);
  const int64_t end = std::min(window, StepsToCover(input - origin, dilation));
  return {.first = {origin + first * dilation, first},
          .step = {dilation, 1},
          .count = std::max<int64_t>(end - first, 0)};
}

// Input i reaches output i * stride + k * dilation - pad_before through
// position k of the window.
WindowTaps::Taps WindowTaps::Axis::TransposedTapsAt(int64_t position) const {
  const int64_t padded = position + pad_before;
  if (padded < 0) return {};
  const int64_t end = std::min(input, padded / stride + 1);
  int64_t first = StepsToCover(padded - (window - 1) * dilation, stride);
  while (first < end && (padded - first * stride) % dilation != 0) ++first;
  const int64_t common = std::gcd(stride, dilation);
  return {.first = {first, (padded - first * stride) / dilation},
          .step = {dilation / common, -stride / common},
          .count = StepsToCover(end - first, dilation / common)};
}

}  // namespace assay::reference
