#include "backends/transforms/integer_forms.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "backends/transforms/operands.h"
#include "backends/transforms/transposes.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ir/elements.h"

namespace assay::transforms {
namespace {

using Linear = LinearQuantizationAttributes;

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

}  // namespace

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

std::optional<Bytes> BytesBehind(Editor& editor, TensorId id) {
  const Node* node = editor.Producer(id, OpKind::kDequantizeLinear);
  if (node == nullptr) node = editor.FoldedDequantization(id);
  return node == nullptr ? std::nullopt : BytesOf(editor, *node);
}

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

}  // namespace assay::transforms
