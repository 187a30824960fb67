#include "backends/reference/window_taps.h"

#include <algorithm>
#include <numeric>

namespace assay::reference {
namespace {

// The fewest steps that cover `distance`, which may be negative.
int64_t StepsToCover(int64_t distance, int64_t step) {
  return distance <= 0 ? 0 : (distance + step - 1) / step;
}

}  // namespace

absl::Status SupportsWindow(const SlidingWindow& window) {
  if (window.layout == Layout::kChannelsLast &&
      window.axes.size() <= WindowTaps::kMostAxes) {
    return absl::OkStatus();
  }
  return Decline("it takes up to %d spatial axes, with the channels last",
                 WindowTaps::kMostAxes);
}

WindowTaps::WindowTaps(const Operands& operands, const SlidingWindow& window,
                       std::span<const int64_t> extents)
    : transposed_(operands.node().kind() == OpKind::kTransposeConv) {
  const Extents& output = operands.output().dims;
  output_pixels_ = Product(std::span(output).first(output.size() - 1));
  const int rank = static_cast<int>(extents.size());
  for (int i = 0; i < rank; ++i) {
    const int64_t in = operands.input(0).dims[i + 1];
    const int64_t out = output[i + 1];
    axes_[kMostAxes - rank + i] = {
        .input = in,
        .output = out,
        .window = extents[i],
        .stride = window.axes[i].stride,
        .dilation = window.axes[i].dilation,
        .pad_before = transposed_ ? window.PadBefore(i, out, extents[i], in)
                                  : window.PadBefore(i, in, extents[i], out)};
  }
}

void WindowTaps::MoveTo(int64_t output_pixel) {
  for (int i = kMostAxes - 1; i >= 0; --i) {
    Axis& axis = axes_[i];
    const int64_t position = output_pixel % axis.output;
    axis.taps =
        transposed_ ? axis.TransposedTapsAt(position) : axis.TapsAt(position);
    output_pixel /= axis.output;
  }
  image_ = output_pixel;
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
  const int64_t end = std::min(input, padded / stride + 1);
  int64_t first = StepsToCover(padded - (window - 1) * dilation, stride);
  while (first < end && (padded - first * stride) % dilation != 0) ++first;
  const int64_t common = std::gcd(stride, dilation);
  return {.first = {first, (padded - first * stride) / dilation},
          .step = {dilation / common, -stride / common},
          .count = StepsToCover(end - first, dilation / common)};
}

}  // namespace assay::reference
