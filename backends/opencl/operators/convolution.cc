// Convolutions of up to three spatial axes, in any layout. A transposed one is
// several plain ones, each for the positions that the same taps reach.

#include "validator/ir/attributes/convolution.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "backends/opencl/operators/layer.h"
#include "base/saturating.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ir/region.h"

namespace assay::opencl {
namespace {

// Innermost first.
constexpr ProductAxis ProductParameters::* kAxes[] = {
    &ProductParameters::x, &ProductParameters::y, &ProductParameters::z};
// Each takes a launch.
constexpr int64_t kMostPhases = 1024;

absl::Status SupportsConvolution(const NodeView& node,
                                 const Capabilities& /*capabilities*/) {
  const Shape& filter = node.input(kLayerWeights).shape;
  if (!filter.is_static() || filter.rank() - 2 > std::ssize(kAxes)) {
    return Decline(
        "it takes a filter of known shape with at most %d spatial axes",
        std::ssize(kAxes));
  }
  const auto& attributes = node.attrs<ConvAttributes>();
  const int rank = filter.rank() - 2;
  const int first = AxesOf(attributes.filter_layout, rank).first_spatial;
  const SlidingWindow window = attributes.window.WithRank(rank);
  int64_t phases = 1;
  for (int axis = 0; axis < rank; ++axis) {
    const WindowAxis& along = window.axes[axis];
    // These bounds are what lets the positions of a Sweep wrap.
    if (SaturatingMul(filter[first + axis].value() - 1, along.dilation) >=
            INT32_MAX ||
        std::max({along.dilation, along.pad_before, along.pad_after}) >
            INT32_MAX ||
        std::min(along.pad_before, along.pad_after) < -INT32_MAX) {
      return Decline("it takes windows and padding of at most %d positions",
                     INT32_MAX);
    }
    phases = SaturatingMul(phases, along.stride);
  }
  if (node.kind() == OpKind::kTransposeConv && phases > kMostPhases) {
    return Decline("it takes strides whose product is at most %d", kMostPhases);
  }
  return Layer::Supports(node);
}

// Each column's terms in one run, unless the filter is depthwise: then a vector
// is neighbouring channels.
std::vector<int64_t> FilterOrder(const NodeView& node) {
  const Extents dims = node.input(kLayerWeights).shape.extents();
  const int rank = static_cast<int>(dims.size()) - 2;
  const FilterAxes axes =
      AxesOf(node.attrs<ConvAttributes>().filter_layout, rank);
  std::vector<int64_t> order(rank);
  std::iota(order.begin(), order.end(), axes.first_spatial);
  order.push_back(axes.input);
  order.insert(dims[axes.input] == 1 ? order.end() : order.begin(),
               axes.output);
  return order;
}

// One spatial axis of a convolution.
struct Axis {
  ProductAxis Plain() const {
    return {{Narrow(input), Narrow(output), Narrow(taps), Narrow(along.stride),
             Narrow(along.dilation), Narrow(pad)},
            Narrow(input_step),
            Narrow(weight_step),
            Narrow(output_step)};
  }

  // Narrows a transposed convolution to the outputs `phase`, `phase` + stride
  // and so on. Input i reaches output i * stride + tap * dilation - pad.
  ProductAxis Phase(int64_t phase, ProductParameters& p) const {
    const int64_t common = std::gcd(along.stride, along.dilation);
    const int64_t tap_distance = along.stride / common;
    const auto reach = [&](int64_t tap) {
      return phase + pad - tap * along.dilation;
    };
    int64_t first = 0;
    while (first < tap_distance && reach(first) % along.stride != 0) ++first;
    const bool reached = first < std::min(tap_distance, taps);
    p.weights.first += Narrow(first * weight_step);
    p.output.first += Narrow(phase * output_step);
    return {{.input = Narrow(input),
             .output = Narrow(DivideRoundingUp(output - phase, along.stride)),
             .taps = Narrow(
                 reached ? DivideRoundingUp(taps - first, tap_distance) : 0),
             .stride = 1,
             .dilation = Narrow(-along.dilation / common),
             .pad = Narrow(-reach(first) / along.stride)},
            Narrow(input_step),
            Narrow(weight_step * tap_distance),
            Narrow(output_step * along.stride)};
  }

  WindowAxis along;
  int64_t input;
  int64_t output;
  int64_t taps;
  int64_t pad;
  int64_t input_step;
  int64_t weight_step;
  int64_t output_step;
};

class Geometry {
 public:
  Geometry(const Operands& operands, const Layer& layer)
      : attributes_(operands.attrs<ConvAttributes>()),
        transposed_(operands.node().kind() == OpKind::kTransposeConv),
        input_(Region::Whole(operands.input(kLayerInput).dims)),
        output_(Region::Whole(operands.output().dims)),
        filter_{.extents = operands.input(kLayerWeights).dims},
        rank_(filter_.rank() - 2),
        filter_axes_(AxesOf(attributes_.filter_layout, rank_)),
        channels_first_(attributes_.window.layout == Layout::kChannelsFirst) {
    filter_.strides = layer.WeightSteps(filter_.extents);
  }

  std::vector<ProductParameters> Parts(const Layer& layer) const {
    std::vector<ProductParameters> parts = {OverChannels(layer)};
    for (int inner = 0; inner < rank_; ++inner) {
      const Axis axis = AxisAt(rank_ - 1 - inner);
      const int64_t phases =
          transposed_ ? std::min(axis.along.stride, axis.output) : 1;
      for (const ProductParameters& whole : std::exchange(parts, {})) {
        for (int64_t phase = 0; phase < phases; ++phase) {
          ProductParameters& p = parts.emplace_back(whole);
          p.*kAxes[inner] = transposed_ ? axis.Phase(phase, p) : axis.Plain();
          p.rows *= (p.*kAxes[inner]).sweep.output;
        }
      }
    }
    return parts;
  }

 private:
  // The product for images of one pixel.
  ProductParameters OverChannels(const Layer& layer) const {
    const int axis = channels_first_ ? 1 : rank_ + 1;
    const int64_t groups =
        attributes_.groups > 0
            ? attributes_.groups
            : std::max<int64_t>(
                  input_.extents[axis] /
                      std::max<int64_t>(filter_.extents[filter_axes_.input], 1),
                  1);
    const int64_t depth = input_.extents[axis] / groups;
    const int64_t columns = output_.extents[axis] / groups;
    const int64_t depth_step = filter_.strides[filter_axes_.input];
    const int64_t column_step = filter_.strides[filter_axes_.output];
    const bool groups_by_input =
        attributes_.filter_layout == FilterLayout::kInputOutputSpatial;

    ProductParameters p = layer.Product(output_.extents[0], columns, depth);
    p.batches = Narrow(groups);
    p.batch_channels = p.columns;
    p.batch[0] = {
        Narrow(groups), Narrow(depth * input_.strides[axis]),
        Narrow(groups_by_input ? depth * depth_step : columns * column_step),
        Narrow(columns * output_.strides[axis])};
    p.input.line_step = Narrow(input_.strides[0]);
    p.input.depth_step = Narrow(input_.strides[axis]);
    p.weights.line_step = Narrow(column_step);
    p.weights.depth_step = Narrow(depth_step);
    p.output.image_step = Narrow(output_.strides[0]);
    p.output.column_step = Narrow(output_.strides[axis]);
    return p;
  }

  Axis AxisAt(int spatial) const {
    const SlidingWindow window = attributes_.window.WithRank(rank_);
    const int axis = spatial + (channels_first_ ? 2 : 1);
    const int filter_axis = spatial + filter_axes_.first_spatial;
    const int64_t input = input_.extents[axis];
    const int64_t output = output_.extents[axis];
    const int64_t taps = filter_.extents[filter_axis];
    return {.along = window.axes[spatial],
            .input = input,
            .output = output,
            .taps = taps,
            .pad = transposed_ ? window.PadBefore(spatial, output, taps, input)
                               : window.PadBefore(spatial, input, taps, output),
            .input_step = input_.strides[axis],
            .weight_step = filter_.strides[filter_axis],
            .output_step = output_.strides[axis]};
  }

  const ConvAttributes& attributes_;
  bool transposed_;
  Region input_;
  Region output_;
  Region filter_;
  int rank_;
  FilterAxes filter_axes_;
  bool channels_first_;
};

absl::StatusOr<Planner> CompileConvolution(const NodeView& node,
                                           Device& device) {
  ASSIGN_OR_RETURN(Layer layer,
                   Layer::Compile(node, FilterOrder(node), device));
  return [layer = std::move(layer)](const Operands& operands, Plan& plan) {
    std::vector<ProductParameters> parts =
        Geometry(operands, layer).Parts(layer);
    return layer.AddTo(plan, operands, operands.output().dims[0], parts);
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kConv, SupportsConvolution, CompileConvolution},
    {OpKind::kTransposeConv, SupportsConvolution, CompileConvolution},
    {OpKind::kIntegerConv, SupportsConvolution, CompileConvolution},
};

}  // namespace

std::span<const OperatorEntry> ConvolutionOperators() { return kOperators; }

}  // namespace assay::opencl
