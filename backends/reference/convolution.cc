#include "backends/reference/convolution.h"

#include <span>

#include "backends/reference/families.h"

namespace assay::reference {
namespace {

std::span<const int64_t> WindowExtents(const ConvAttributes& attributes,
                                       const TensorView& filter) {
  return std::span(filter.dims)
      .subspan(attributes.filter_axes().first_spatial, filter.rank() - 2);
}

LayerOperand ChannelsLast(const TensorView& image, Layout layout) {
  const ChannelOrder channels = ChannelOrder::Of(image.dims, layout);
  return {image, channels.count, channels.stride};
}

absl::Status RunConv(KernelContext& context) {
  Convolution convolution(context, context.attrs<ConvAttributes>(),
                          context.input(kLayerWeights));
  return WithLayer(context, convolution.plan(), [&](const auto& layer) {
    return convolution.Run(context, layer);
  });
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kConv, HalvesWidened<RunConv>},
    {OpKind::kTransposeConv, HalvesWidened<RunConv>},
};

}  // namespace

// Moves the axis of the output channels to the end.
Convolution::Filter Convolution::Filter::Of(const ConvAttributes& attributes,
                                            const TensorView& input,
                                            const TensorView& filter) {
  const FilterAxes axes = AxesOf(attributes.filter_layout, filter.rank() - 2);
  const int64_t inputs = filter.dims[axes.input];
  const int64_t outputs = filter.dims[axes.output];
  const int64_t taps = Product(WindowExtents(attributes, filter));
  const int64_t groups =
      attributes.groups > 0
          ? attributes.groups
          : ChannelOrder::Of(input.dims, attributes.window.layout).count /
                inputs;
  // Whether that gives [input, spatial..., output], or the inputs second last.
  const bool inputs_first = axes.input < axes.first_spatial;
  Filter result = {
      .operand = {filter, outputs,
                  Product(std::span(filter.dims).subspan(axes.output + 1))},
      .groups = groups,
      .inputs = inputs,
      .outputs = outputs / groups,
      .group_stride = outputs / groups,
      .input_stride = inputs_first ? taps * outputs : outputs,
      .tap_stride = inputs_first ? outputs : inputs * outputs};
  if (attributes.filter_layout == FilterLayout::kInputOutputSpatial) {
    result.inputs = inputs / groups;
    result.outputs = outputs;
    result.group_stride = result.inputs * result.input_stride;
  }
  return result;
}

Convolution::Convolution(const Operands& operands,
                         const ConvAttributes& attributes,
                         const TensorView& filter)
    : filter_(Filter::Of(attributes, operands.input(0), filter)),
      plan_{.input = ChannelsLast(operands.input(0), attributes.window.layout),
            .weights = filter_.operand,
            .channels = ChannelOrder::Of(operands.output().dims,
                                         attributes.window.layout),
            .row_size = Product(std::span(operands.input(0).dims).subspan(1)),
            .groups = filter_.groups},
      taps_(attributes.window, WindowExtents(attributes, filter),
            operands.input(0).dims, operands.output().dims,
            operands.node().kind() == OpKind::kTransposeConv) {}

std::span<const KernelEntry> ConvolutionKernels() { return kKernels; }

}  // namespace assay::reference
