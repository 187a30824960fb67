// Convolutions and fully connected layers. The latter run as convolutions over
// images of one pixel.

#include <algorithm>
#include <optional>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/common.h"
#include "backends/opencl/operators/layer_weights.h"
#include "backends/reference/layer_parameters.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay::opencl {
namespace {

// From this many rows on, a fully connected layer gains more from reusing its
// weights than from splitting its depth.
constexpr int64_t kManyRows = 16;

absl::Status SupportsOperands(const NodeView& layer) {
  RETURN_IF_ERROR(SupportsElements(layer));
  RETURN_IF_ERROR(SupportsActivation(reference::LayerActivation(layer)));
  if (!reference::LayerEpilogue(layer).empty() ||
      reference::HasResidual(layer)) {
    return Decline("it fuses nothing but an activation");
  }
  const Tensor& weights = layer.input(kLayerWeights);
  const bool usable = ArithmeticOf(layer) == LayerArithmetic::kHybrid
                          ? kEightBitTypes.contains(weights.dtype)
                          : weights.dtype == layer.output().dtype;
  if (!usable) {
    return Decline(
        "it takes weights of the input's type or of 8 bits, and no blocks of "
        "scales");
  }
  if (!weights.is_constant() ||
      (layer.has_input(kLayerBias) && !layer.input(kLayerBias).is_constant())) {
    return Decline("it takes only constant weights and bias");
  }
  if (weights.shape.ElementCount().is(0)) {
    return Decline("it takes no empty weights");
  }
  return absl::OkStatus();
}

absl::Status SupportsPacked(const NodeView& layer,
                            const Capabilities& capabilities) {
  const WeightMatrix matrix = WeightMatrix::Of(layer);
  const int64_t largest = std::max<int64_t>(
      ByteSize(layer.input(kLayerWeights).dtype, matrix.packed_count()),
      matrix.channels * sizeof(IntegerChannel));
  if (largest <= capabilities.max_allocation) return absl::OkStatus();
  return Decline("its packed weights are too large for the device");
}

absl::Status SupportsFullyConnected(const NodeView& layer,
                                    const Capabilities& capabilities) {
  if (layer.attrs<FullyConnectedAttributes>().transposed_weights) {
    return Decline("it takes no transposed weights");
  }
  RETURN_IF_ERROR(SupportsOperands(layer));
  return SupportsPacked(layer, capabilities);
}

absl::Status SupportsConv(const NodeView& layer,
                          const Capabilities& capabilities) {
  RETURN_IF_ERROR(SupportsOperands(layer));
  const auto& attributes = layer.attrs<ConvAttributes>();
  const Extents filter = layer.input(kLayerWeights).shape.extents();
  RETURN_IF_ERROR(SupportsWindow(
      attributes.window,
      std::span(filter).subspan(attributes.filter_axes().first_spatial)));
  if (attributes.filter_layout == FilterLayout::kOutputFirst) {
    const Shape& input = layer.input(kLayerInput).shape;
    if (!input.has_rank() || !input[3].is_constant()) {
      return Decline("it needs to know the input's channels ahead");
    }
  } else if (attributes.filter_layout != FilterLayout::kDepthwise) {
    return Decline("it takes no filter with the spatial axes first");
  }
  return SupportsPacked(layer, capabilities);
}

// What a layer's kernel reads.
struct LayerInput {
  Place values;
  // Only of a hybrid layer.
  Place row_quantization;
};

// Quantizes the input of a hybrid layer in each run.
struct RowQuantizer {
  absl::StatusOr<LayerInput> AddTo(Plan& plan, const Place& input, int64_t rows,
                                   int64_t length) const {
    const RowParameters parameters = {
        static_cast<unsigned>(rows), static_cast<unsigned>(length), asymmetric};
    const Scratch chosen = plan.Reserve(rows * sizeof(RowQuantization));
    const Scratch values = plan.Reserve(rows * length);
    RETURN_IF_ERROR(plan.Add({program, "measure_rows"}, Groups{rows},
                             parameters, {input, chosen}));
    RETURN_IF_ERROR(plan.Add({program, "quantize_rows"},
                             Items{rows * VectorCount(length)}, parameters,
                             {input, chosen, values}));
    return LayerInput{values, chosen};
  }

  cl_program program;
  bool asymmetric;
};

class Layer {
 public:
  static absl::StatusOr<Planner> Compile(const NodeView& node, Device& device);

  absl::Status operator()(const Operands& operands, Plan& plan) const;

 private:
  ConvParameters ParametersFor(const Operands& operands) const;

  cl_program program_ = nullptr;
  WeightMatrix matrix_;
  Place input_;
  Constant weights_;
  Constant channels_;
  std::optional<RowQuantizer> quantizer_;
};

absl::StatusOr<Planner> Layer::Compile(const NodeView& node, Device& device) {
  const bool hybrid = ArithmeticOf(node) == LayerArithmetic::kHybrid;
  Layer layer;
  layer.matrix_ = WeightMatrix::Of(node);
  ASSIGN_OR_RETURN(
      layer.program_,
      device.Program(source::kConvolution,
                     ElementDefines(node.output().dtype) +
                         (hybrid ? " -DHYBRID=1" : " -DHYBRID=0")));
  ASSIGN_OR_RETURN(layer.input_, PlaceInput(node, kLayerInput, device));
  ASSIGN_OR_RETURN(layer.weights_, UploadWeights(node, layer.matrix_, device));
  ASSIGN_OR_RETURN(layer.channels_,
                   UploadChannels(node, layer.matrix_.channels, device));
  if (hybrid) {
    ASSIGN_OR_RETURN(cl_program program,
                     device.Program(source::kRowQuantization,
                                    ElementDefines(DataType::kInt8)));
    layer.quantizer_ = RowQuantizer{
        program, reference::HasAsymmetricRows(node, layer.matrix_.groups)};
  }
  return layer;
}

ConvParameters Layer::ParametersFor(const Operands& operands) const {
  constexpr Sweep kOnePixel = {.input = 1, .output = 1, .taps = 1};
  const NodeView& node = operands.node();
  ConvParameters p = {
      .y = kOnePixel,
      .x = kOnePixel,
      .pixels =
          static_cast<unsigned>(operands.output().count() / matrix_.channels),
      .input_channels = static_cast<unsigned>(matrix_.depth),
      .output_channels = static_cast<unsigned>(matrix_.channels),
      .depth = static_cast<unsigned>(matrix_.depth),
      .group_channels = static_cast<unsigned>(matrix_.group_channels()),
      .group_vectors = static_cast<unsigned>(matrix_.group_vectors()),
      .vectors = static_cast<unsigned>(matrix_.vectors()),
      .output = OutputRangeOf(node.output(), reference::LayerActivation(node))};
  if (node.kind() == OpKind::kConv) {
    const SlidingWindow& window = node.attrs<ConvAttributes>().window;
    p.y = SweepOf(operands, window, 0, matrix_.height);
    p.x = SweepOf(operands, window, 1, matrix_.width);
    p.input_channels = operands.input(kLayerInput).dims.back();
  }
  if (ArithmeticOf(node) == LayerArithmetic::kQuantized) {
    p.input_zero_point = node.input(kLayerInput).quantization.zero_point();
    p.weight_zero_point = node.input(kLayerWeights).quantization.zero_point();
  }
  return p;
}

absl::Status Layer::operator()(const Operands& operands, Plan& plan) const {
  const ConvParameters p = ParametersFor(operands);
  LayerInput input = {.values = input_};
  if (quantizer_) {
    const int64_t images = p.pixels / (p.y.output * p.x.output);
    ASSIGN_OR_RETURN(
        input, quantizer_->AddTo(plan, input_, images,
                                 operands.input(kLayerInput).count() / images));
  }
  std::vector<Place> tensors = {input.values, weights_, channels_,
                                input.row_quantization, Output{0}};
  if (operands.node().kind() == OpKind::kFullyConnected &&
      p.pixels < kManyRows) {
    const int columns = std::min<int>(plan.group_size(), kColumnBlock);
    return plan.Add({program_, "multiply_vector"},
                    Groups{p.pixels * DivideRoundingUp(p.vectors, columns)}, p,
                    std::move(tensors));
  }
  return plan.Add(
      {program_, matrix_.depthwise ? "convolve_depthwise" : "convolve"},
      Items{DivideRoundingUp(p.pixels, kPixelBlock) * p.vectors}, p,
      std::move(tensors));
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kConv, SupportsConv, Layer::Compile},
    {OpKind::kFullyConnected, SupportsFullyConnected, Layer::Compile},
};

}  // namespace

std::span<const OperatorEntry> LayerOperators() { return kOperators; }

}  // namespace assay::opencl
