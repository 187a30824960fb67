#include "validator/ir/attributes/convolution.h"

#include <algorithm>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/weighted_layer.h"
#include "backends/reference/window_taps.h"

namespace assay::reference {
namespace {

struct Channels {
  int64_t groups;
  // Of one group.
  int64_t inputs;
  int64_t outputs;
};

// Asks for the filter as [spatial..., I, O].
LayerOperand OutputsLast(const TensorView& filter, FilterAxes axes) {
  return {filter, filter.dims[axes.output],
          Product(std::span(filter.dims).subspan(axes.output + 1))};
}

// Adds one input pixel times the [I, O] weights of one window position.
template <typename Value, typename Sum>
void Accumulate(const Value* pixel, const Value* weights, Channels channels,
                Sum* sums) {
  const auto [groups, inputs, outputs] = channels;
  if (inputs == 1 && outputs == 1) {
    for (int64_t group = 0; group < groups; ++group)
      sums[group] += pixel[group] * weights[group];
    return;
  }
  for (int64_t group = 0; group < groups; ++group) {
    for (int64_t i = 0; i < inputs; ++i) {
      const Value value = pixel[group * inputs + i];
      const Value* row = weights + (i * groups + group) * outputs;
      for (int64_t o = 0; o < outputs; ++o)
        sums[group * outputs + o] += value * row[o];
    }
  }
}

template <typename Layer>
absl::Status Convolve(KernelContext& context, const Layer& layer,
                      WindowTaps& taps, Channels channels) {
  const int64_t pixel_size = channels.groups * channels.inputs;
  std::vector<typename Layer::Sum> sums(channels.groups * channels.outputs);
  const int64_t tap_size = channels.inputs * std::ssize(sums);
  for (int64_t position = 0; position < taps.output_pixels(); ++position) {
    RETURN_IF_ERROR(context.CheckRunning());
    std::ranges::fill(sums, 0);
    taps.MoveTo(position);
    taps.ForEachTap([&](int64_t pixel, int64_t tap) {
      Accumulate(layer.input() + pixel * pixel_size,
                 layer.weights() + tap * tap_size, channels, sums.data());
    });
    layer.Store(position, taps.image(), sums);
  }
  return absl::OkStatus();
}

// A transposed convolution differs only in the taps that it reads.
absl::Status RunConv(KernelContext& context) {
  const auto& attributes = context.attrs<ConvAttributes>();
  const TensorView& input = context.input(kLayerInput);
  const TensorView& filter = context.input(kLayerWeights);
  const FilterAxes axes = attributes.filter_axes();
  const int64_t inputs = filter.dims[axes.input];
  const int64_t groups = input.dims.back() / inputs;
  const Channels channels = {groups, inputs, filter.dims[axes.output] / groups};
  WindowTaps taps(
      context, attributes.window,
      std::span(filter.dims)
          .subspan(axes.first_spatial, attributes.window.axes.size()));
  const LayerPlan plan = {.input = {input},
                          .weights = OutputsLast(filter, axes),
                          .channels = filter.dims[axes.output],
                          .row_size = Product(std::span(input.dims).subspan(1)),
                          .groups = groups};
  return WithLayer(context, plan, [&](const auto& layer) {
    return Convolve(context, layer, taps, channels);
  });
}

absl::Status SupportsConv(const NodeView& node) {
  return SupportsWindow(node.attrs<ConvAttributes>().window);
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kConv, RunConv, SupportsConv},
    {OpKind::kTransposeConv, RunConv, SupportsConv},
};

}  // namespace

std::span<const KernelEntry> ConvolutionKernels() { return kKernels; }

}  // namespace assay::reference
