#include "backends/reference/window_taps.h"

#include <algorithm>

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
    axis.taps.clear();
    if (transposed_) {
      axis.GatherTransposed(output_pixel % axis.output);
    } else {
      axis.Gather(output_pixel % axis.output);
    }
    output_pixel /= axis.output;
  }
  image_ = output_pixel;
}

void WindowTaps::Axis::Gather(int64_t position) {
  const int64_t origin = position * stride - pad_before;
  const int64_t end = std::min(window, StepsToCover(input - origin, dilation));
  for (int64_t k = StepsToCover(-origin, dilation); k < end; ++k) {
    taps.push_back(
        {static_cast<int32_t>(origin + k * dilation), static_cast<int32_t>(k)});
  }
}

// Input i reaches output i * stride + k * dilation - pad_before.
void WindowTaps::Axis::GatherTransposed(int64_t position) {
  const int64_t padded = position + pad_before;
  const int64_t end = std::min(input, padded / stride + 1);
  for (int64_t i = StepsToCover(padded - (window - 1) * dilation, stride);
       i < end; ++i) {
    const int64_t offset = padded - i * stride;
    if (offset % dilation != 0) continue;
    taps.push_back(
        {static_cast<int32_t>(i), static_cast<int32_t>(offset / dilation)});
  }
}

}  // namespace assay::reference
