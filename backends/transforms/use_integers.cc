// ONNX writes a quantized operator as a float one between DequantizeLinear and
// QuantizeLinear. These rewrites keep its rounding, and so leave alone what the
// integer kernels would round in another way.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "backends/reference/layer_parameters.h"
#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "backends/transforms/transposes.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/pooling.h"
#include "validator/ir/attributes/resample.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ir/elements.h"

namespace assay::transforms {
namespace {

using Linear = LinearQuantizationAttributes;

// An 8-bit tensor with one scale, and the operands that give its meaning.
struct Bytes {
  TensorId stored;
  TensorId scale_operand;
  TensorId zero_point_operand;
  float scale;
  int64_t zero_point;

  Quantization quantization() const { return {{scale}, {zero_point}}; }
};

// Of a kQuantizeLinear or a kDequantizeLinear whose other side is float32.
std::optional<Bytes> BytesOf(const Editor& editor, const Node& node) {
  const bool quantizes = node.kind == OpKind::kQuantizeLinear;
  const TensorId stored = quantizes ? node.outputs[0] : node.inputs[0];
  const TensorId real = quantizes ? node.inputs[0] : node.outputs[0];
  const TensorId scales = node.inputs[Linear::kScale];
  const TensorId zero_points = Input(node, Linear::kZeroPoint);
  const std::optional<float> scale = Scalar(editor, scales);
  const auto zero_point = zero_points == kNoTensor
                              ? std::vector<int64_t>{0}
                              : Integers(editor, zero_points);
  // Within these bounds no product of scales leaves float32's normal range.
  if (!kEightBitTypes.contains(editor.type(stored)) || !IsFloat(editor, real) ||
      !IsFloat(editor, scales) || !scale || *scale < 1e-12F || *scale > 1e12F ||
      !zero_point || zero_point->size() != 1 ||
      node.attrs<Linear>().block_size != 0 ||
      node.attrs<Linear>().precision != DataType::kFloat32)
    return std::nullopt;
  return Bytes{stored, scales, zero_points, *scale, zero_point->front()};
}

// What `id` was dequantized from.
std::optional<Bytes> BytesBehind(Editor& editor, TensorId id) {
  const Node* node = editor.Producer(id, OpKind::kDequantizeLinear);
  if (node == nullptr) node = editor.FoldedDequantization(id);
  return node == nullptr ? std::nullopt : BytesOf(editor, *node);
}

bool MeanTheSame(const Editor& editor, const Bytes& a, const Bytes& b) {
  return editor.type(a.stored) == editor.type(b.stored) && a.scale == b.scale &&
         a.zero_point == b.zero_point;
}

// Whether quantizing to `output` saturates at these bounds or within them.
bool Saturates(const Editor& editor, const Bytes& output,
               reference::FloatRange bounds) {
  const IntegerRange range = RangeOf(editor.type(output.stored));
  return std::nearbyint(bounds.min / output.scale) <=
             static_cast<float>(range.min - output.zero_point) &&
         std::nearbyint(bounds.max / output.scale) >=
             static_cast<float>(range.max - output.zero_point);
}

// A view of `bytes` that carries their scale, as TFLite's kernels need.
TensorId AddScaledTensor(Editor& editor, const Bytes& bytes) {
  const TensorId id =
      editor.AddTensor(bytes.stored, editor.shape(bytes.stored));
  editor.SetQuantization(id, bytes.quantization());
  return id;
}

TensorId AddView(Editor& editor, TensorId from, TensorId to) {
  Node view = editor.Make(OpKind::kIdentity, {from});
  view.outputs = {to};
  return editor.Add(std::move(view));
}

// `node`, on such views of `inputs` and for one of `output`.
Node OnScaledTensors(Editor& editor, Node node, std::span<const Bytes> inputs,
                     const Bytes& output) {
  node.typed_by_schema = false;
  node.inputs.clear();
  for (const Bytes& input : inputs)
    node.inputs.push_back(
        AddView(editor, input.stored, AddScaledTensor(editor, input)));
  node.outputs = {AddScaledTensor(editor, output)};
  return node;
}

// The bias in units of the sums, if it is whole numbers of them.
std::optional<std::vector<int32_t>> IntegerBias(
    const std::vector<float>& bias, float input_scale,
    const std::vector<float>& weight_scales) {
  std::vector<int32_t> whole;
  for (size_t i = 0; i < bias.size(); ++i) {
    const double units =
        double{bias[i]} /
        (input_scale * weight_scales[weight_scales.size() > 1 ? i : 0]);
    if (!(std::abs(units) < INT32_MAX) ||
        std::abs(units - std::round(units)) > 1e-6 * std::abs(units) + 1e-3)
      return std::nullopt;
    whole.push_back(static_cast<int32_t>(std::round(units)));
  }
  return whole;
}

// Whether no input takes a sum out of 32 bits. Quantizers give a dead channel a
// bias close to that limit, and next to no weights.
bool SumsFit(const Editor& editor, const Bytes& input,
             const Node& dequantization, int axis,
             std::span<const int32_t> bias) {
  const Tensor& weights = editor.tensor(dequantization.inputs[0]);
  const TensorId operand = Input(dequantization, Linear::kZeroPoint);
  const auto zero_points = operand == kNoTensor ? std::vector<int64_t>{0}
                                                : Integers(editor, operand);
  if (!zero_points) return false;
  const int64_t outputs = weights.shape[axis].value();
  const int64_t depth =
      std::ssize(weights.data) / std::max<int64_t>(outputs, 1);
  const IntegerRange range = RangeOf(editor.type(input.stored));
  for (int64_t output = 0; output < outputs; ++output) {
    int64_t least = bias.empty() ? 0 : bias[output % bias.size()];
    int64_t most = least;
    if (std::abs(most) + depth * UINT8_MAX * UINT8_MAX <= INT32_MAX) continue;
    for (int64_t k = 0; k < depth; ++k) {
      const int64_t weight =
          LoadInteger(weights.dtype, weights.data.data(),
                      axis == 0 ? output * depth + k : k * outputs + output) -
          (*zero_points)[output % zero_points->size()];
      const auto [low, high] =
          std::minmax({weight * (range.min - input.zero_point),
                       weight * (range.max - input.zero_point)});
      least += low;
      most += high;
    }
    if (least < INT32_MIN || most > INT32_MAX) return false;
  }
  return true;
}

// The operands of the integer form of a layer whose weights have their output
// channels along `axis`.
std::optional<std::vector<TensorId>> IntegerOperands(Editor& editor,
                                                     const Node& layer,
                                                     int axis,
                                                     const Bytes& output) {
  const auto input = BytesBehind(editor, layer.inputs[kLayerInput]);
  const Node* weights =
      editor.FoldedDequantization(layer.inputs[kLayerWeights]);
  if (!input || weights == nullptr) return std::nullopt;
  const Shape shape = editor.shape(weights->inputs[0]);
  const auto& attributes = weights->attrs<Linear>();
  const auto scales = Floats(editor, weights->inputs[Linear::kScale]);
  if (!scales || attributes.block_size != 0 ||
      !kEightBitTypes.contains(editor.type(weights->inputs[0])) ||
      (scales->size() != 1 && attributes.axis != axis &&
       attributes.axis != axis - shape.rank()) ||
      !HasData(editor.tensor(weights->inputs[0])))
    return std::nullopt;
  const bool has_bias = Input(layer, kLayerBias) != kNoTensor;
  const auto bias = has_bias ? Floats(editor, layer.inputs[kLayerBias])
                             : std::vector<float>();
  const auto whole =
      bias ? IntegerBias(*bias, input->scale, *scales) : std::nullopt;
  if (!whole || !SumsFit(editor, *input, *weights, axis, *whole))
    return std::nullopt;
  std::vector<TensorId> operands = {input->stored,
                                    weights->inputs[0],
                                    input->zero_point_operand,
                                    Input(*weights, Linear::kZeroPoint),
                                    input->scale_operand,
                                    weights->inputs[Linear::kScale],
                                    output.scale_operand,
                                    output.zero_point_operand};
  if (!has_bias) return operands;
  operands.push_back(editor.AddConstant(DataType::kInt32, {std::ssize(*whole)},
                                        std::as_bytes(std::span(*whole))));
  return operands;
}

// Without the layer's activation.
std::optional<Node> IntegerLayer(Editor& editor, const Node& layer,
                                 const Bytes& output) {
  if (layer.kind == OpKind::kConv) {
    ConvAttributes attributes = layer.attrs<ConvAttributes>();
    attributes.activation = Activation::kNone;
    attributes.epilogue = {};
    if (attributes.filter_axes().output != 0) return std::nullopt;
    const auto operands = IntegerOperands(editor, layer, 0, output);
    if (!operands) return std::nullopt;
    return editor.Make(OpKind::kIntegerConv, *operands, attributes);
  }
  const bool units_last =
      layer.attrs<FullyConnectedAttributes>().transposed_weights;
  auto operands = IntegerOperands(editor, layer, units_last ? 1 : 0, output);
  if (!operands) return std::nullopt;
  if (!units_last)
    (*operands)[kLayerWeights] =
        Transposed(editor, (*operands)[kLayerWeights], {1, 0});
  return editor.Make(OpKind::kIntegerMatMul, *operands,
                     MatMulAttributes{.any_rank = true});
}

bool RewriteLayer(Editor& editor, const Node& layer, const Bytes& output) {
  const NodeView view = editor.View(layer);
  if (reference::HasResidual(view) || reference::LayerEpilogue(view).function)
    return false;
  const bool saturates = Saturates(editor, output, reference::LayerClamp(view));
  const bool is_relu = reference::LayerActivation(view) == Activation::kRelu &&
                       !reference::LayerEpilogue(view).clamps();
  std::optional<Node> integer = IntegerLayer(editor, layer, output);
  if (!integer || (!saturates && !is_relu)) return false;
  integer->rule = layer.rule;
  integer->origin = layer.origin;
  if (saturates)
    return editor.Replace(*std::move(integer), editor.Placement(layer));

  Bytes sums = output;
  sums.stored = editor.AddTensor(output.stored, editor.shape(output.stored));
  integer->outputs = {sums.stored};
  if (!editor.Replace(*std::move(integer), editor.Placement(layer)))
    return false;
  const TensorId clamped = editor.Add(OnScaledTensors(
      editor, MakeUnary(editor, {UnaryFunction::kRelu}, kNoTensor), {&sums, 1},
      output));
  AddView(editor, clamped, output.stored);
  return true;
}

// TFLite's sum rounds a half away from 0. Only a simple ratio of scales gives
// one.
bool MayGiveHalves(const Bytes& input, const Bytes& output) {
  const double ratio = double{input.scale} / output.scale;
  return ratio != std::round(ratio) && ratio * 256 == std::round(ratio * 256);
}

bool RewriteSum(Editor& editor, const Node& sum, const Bytes& output) {
  const auto& attributes = sum.attrs<BinaryAttributes>();
  const std::optional<Bytes> a = BytesBehind(editor, sum.inputs[0]);
  const std::optional<Bytes> b = BytesBehind(editor, sum.inputs[1]);
  if (attributes.function != BinaryFunction::kAdd ||
      (attributes.activation != Activation::kNone &&
       attributes.activation != Activation::kRelu) ||
      !a || !b || MayGiveHalves(*a, output) || MayGiveHalves(*b, output))
    return false;
  Node integer = OnScaledTensors(editor, sum, std::array{*a, *b}, output);
  const TensorId result = integer.outputs[0];
  if (!editor.Replace(std::move(integer), editor.Placement(sum))) return false;
  AddView(editor, result, output.stored);
  return true;
}

// Joins bytes, since parts that were bytes before then need only a table.
bool RewriteConcat(Editor& editor, const Node& quantize, const Node& concat,
                   const Bytes& output) {
  Node joined = concat;
  joined.outputs = quantize.outputs;
  for (TensorId& id : joined.inputs) {
    const std::optional<Bytes> part = BytesBehind(editor, id);
    if (part && MeanTheSame(editor, *part, output)) {
      id = part->stored;
      continue;
    }
    Node own = quantize;
    own.origin.operators = 0;
    own.inputs[0] = id;
    own.outputs = {
        editor.AddTensor(id, editor.shape(id), editor.type(output.stored))};
    id = editor.Add(std::move(own));
  }
  return editor.Replace(std::move(joined), editor.Placement(concat));
}

bool RewriteQuantize(Editor& editor, const Node& node) {
  const std::optional<Bytes> output = BytesOf(editor, node);
  const Node* source = editor.Producer(node.inputs[0]);
  if (!output || source == nullptr) return false;
  if (const std::optional<Bytes> input = BytesBehind(editor, node.inputs[0]))
    return MeanTheSame(editor, *input, *output) &&
           editor.Forward(input->stored);
  if (!editor.HasOneUse(node.inputs[0])) return false;
  if (source->kind == OpKind::kConcat)
    return RewriteConcat(editor, node, *source, *output);
  if (source->kind == OpKind::kBinary)
    return RewriteSum(editor, *source, *output);
  return (source->kind == OpKind::kConv ||
          source->kind == OpKind::kFullyConnected) &&
         RewriteLayer(editor, *source, *output);
}

// How many leading inputs a node only picks its elements from.
size_t PickedInputs(const Node& node) {
  switch (node.kind) {
    case OpKind::kConcat:
      return node.inputs.size();
    case OpKind::kPool:
      return node.attrs<PoolAttributes>().function == PoolFunction::kMax;
    case OpKind::kResample: {
      const auto& attributes = node.attrs<ResampleAttributes>();
      return attributes.filter == ResampleAttributes::kNearest &&
             attributes.mapping != ResampleAttributes::kCrop &&
             !attributes.antialias;
    }
    case OpKind::kTranspose:
    case OpKind::kAxisSlice:
    case OpKind::kDepthToSpace:
    case OpKind::kSpaceToDepth:
      return 1;
    default:
      return IsView(node.kind);
  }
}

// Moves bytes, and dequantizes afterwards.
bool SinkDequantization(Editor& editor, const Node& node) {
  const size_t picked = PickedInputs(node);
  if (picked == 0 || node.outputs.size() != 1) return false;
  const std::optional<Bytes> first = BytesBehind(editor, node.inputs[0]);
  if (!first) return false;
  Node moved = node;
  for (TensorId& id : std::span(moved.inputs).first(picked)) {
    const std::optional<Bytes> part = BytesBehind(editor, id);
    if (!part || !MeanTheSame(editor, *first, *part)) return false;
    id = part->stored;
  }
  const TensorId result = node.outputs[0];
  moved.outputs = {editor.AddTensor(result, editor.shape(result),
                                    editor.type(first->stored))};
  Node dequantize = editor.Make(
      OpKind::kDequantizeLinear,
      {moved.outputs[0], first->scale_operand, first->zero_point_operand},
      Linear());
  dequantize.outputs = {result};
  if (!editor.Replace(std::move(moved), editor.Placement(node))) return false;
  editor.Add(std::move(dequantize));
  return true;
}

}  // namespace

bool UseIntegers(Editor& editor, const Node& node) {
  if (!node.typed_by_schema) return false;
  return node.kind == OpKind::kQuantizeLinear
             ? RewriteQuantize(editor, node)
             : SinkDequantization(editor, node);
}

}  // namespace assay::transforms
