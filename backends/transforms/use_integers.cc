// ONNX writes a quantized operator as a float one between DequantizeLinear and
// QuantizeLinear. These rewrites keep its rounding, and so leave alone what the
// integer kernels would round in another way.

#include <array>
#include <cmath>
#include <optional>

#include "backends/reference/layer_parameters.h"
#include "backends/transforms/integer_forms.h"
#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/attributes/pooling.h"
#include "validator/ir/attributes/resample.h"

namespace assay::transforms {
namespace {

using Linear = LinearQuantizationAttributes;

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
