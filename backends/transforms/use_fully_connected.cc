#include <algorithm>
#include <cmath>
#include <optional>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay::transforms {
namespace {

// The node's product, if it is a layer.
std::optional<Node> LayerOf(Editor& editor, const Node& node,
                            const MatMulAttributes& product) {
  const TensorId input = node.inputs[kLayerInput];
  const TensorId weights = node.inputs[kLayerWeights];
  if (product.transpose_a || !IsFloat(editor, input) ||
      !IsFloat(editor, weights) || editor.rank(input) < 2 ||
      editor.rank(weights) != 2 || !editor.tensor(weights).is_constant() ||
      editor.shape(weights).ElementCount().is(0))
    return std::nullopt;
  Node layer = editor.Make(
      OpKind::kFullyConnected, {input, weights},
      FullyConnectedAttributes{.keep_rank = true,
                               .transposed_weights = !product.transpose_b});
  layer.outputs = node.outputs;
  return layer;
}

bool RewriteMatMul(Editor& editor, const Node& node) {
  std::optional<Node> layer =
      LayerOf(editor, node, node.attrs<MatMulAttributes>());
  return layer && editor.Replace(*std::move(layer), editor.Placement(node));
}

bool RewriteGemm(Editor& editor, const Node& node) {
  const auto& [product, alpha, beta] = node.attrs<GemmAttributes>();
  std::optional<Node> layer = LayerOf(editor, node, product);
  if (!layer || !std::isfinite(alpha)) return false;
  if (const TensorId addend = Input(node, kLayerBias); addend != kNoTensor) {
    auto bias = ChannelValues(editor, addend, node.outputs[0]);
    if (beta == 1 && editor.shape(addend).is_static() &&
        editor.shape(addend) ==
            Shape{editor.shape(node.outputs[0]).dims().back()}) {
      layer->inputs.push_back(addend);
    } else if (bias) {
      for (float& term : *bias) term = beta == 0 ? 0 : term * beta;
      layer->inputs.push_back(AddFloats(editor, *bias));
    } else {
      return false;
    }
  }
  if (alpha != 1) {
    layer->inputs[kLayerWeights] = editor.Add(
        MakeBinary(editor, BinaryFunction::kMul, node.inputs[kLayerWeights],
                   AddFloats(editor, {&alpha, 1})));
  }
  return editor.Replace(*std::move(layer), editor.Placement(node));
}

// Exporters reshape to a matrix and back around a product that takes no other
// rank. The reshapes would keep what follows from fusing with it.
bool KeepRank(Editor& editor, const Node& reshape) {
  const Node* layer =
      editor.SoleProducer(reshape.inputs[0], OpKind::kFullyConnected);
  if (layer == nullptr || !IsFloat(editor, layer->inputs[kLayerWeights]))
    return false;
  const Node* to_matrix =
      editor.Producer(layer->inputs[kLayerInput], OpKind::kReshape);
  const auto is_fixed = [&](const Node& node) {
    const TensorId extents = Input(node, 1);
    return extents == kNoTensor || editor.tensor(extents).is_constant() ||
           editor.Elements(extents) != nullptr;
  };
  if (to_matrix == nullptr || !is_fixed(*to_matrix) || !is_fixed(reshape))
    return false;
  Dims expected = editor.shape(to_matrix->inputs[0]).dims();
  const Dims rows = editor.shape(layer->outputs[0]).dims();
  if (expected.empty() || rows.empty()) return false;
  expected.back() = rows.back();
  if (!std::ranges::equal(expected, editor.shape(reshape.outputs[0]).dims(),
                          ProvablyEqual) ||
      !editor.shape(to_matrix->inputs[0]).dims().back().is_constant())
    return false;
  Node whole = *layer;
  whole.inputs[kLayerInput] = to_matrix->inputs[0];
  whole.outputs = reshape.outputs;
  AttributesOf<FullyConnectedAttributes>(whole).keep_rank = true;
  return editor.Replace(std::move(whole), editor.Placement(*layer));
}

}  // namespace

bool UseFullyConnected(Editor& editor, const Node& node) {
  switch (node.kind) {
    case OpKind::kMatMul:
      return RewriteMatMul(editor, node);
    case OpKind::kGemm:
      return editor.rank(node.outputs[0]) > 0 && RewriteGemm(editor, node);
    case OpKind::kReshape:
      return KeepRank(editor, node);
    default:
      return false;
  }
}

}  // namespace assay::transforms
