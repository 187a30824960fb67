// Finds layer and RMS normalizations that are spelled out.

#include <algorithm>
#include <array>
#include <optional>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "validator/ir/attributes/reduction.h"
#include "validator/ir/attributes/standardization.h"

namespace assay::transforms {
namespace {

using enum BinaryFunction;

constexpr int kScale = 1;
constexpr int kBias = 2;

// Of `source`, over its axes from `axis` on, which stay.
struct Mean {
  TensorId source;
  int axis;

  friend bool operator==(const Mean&, const Mean&) = default;
};

std::optional<Mean> MeanOf(Editor& editor, TensorId id) {
  const Node* node = editor.Producer(id, OpKind::kReduce);
  if (node == nullptr || !IsFloat(editor, id)) return std::nullopt;
  const auto& attributes = node->attrs<ReduceAttributes>();
  const int rank = editor.rank(node->inputs[0]);
  auto axes = Axes(editor, Input(*node, 1), rank);
  if (attributes.reduction != Reduction::kMean || !attributes.keep_dims ||
      !axes || axes->empty())
    return std::nullopt;
  std::ranges::sort(*axes);
  if (std::ranges::adjacent_find(*axes) != axes->end() ||
      axes->front() != rank - std::ssize(*axes))
    return std::nullopt;
  return Mean{node->inputs[0], static_cast<int>(axes->front())};
}

// The mean that `node` takes from its first input.
std::optional<Mean> MeanTakenBy(Editor& editor, const Node* node,
                                BinaryFunction function) {
  if (node == nullptr || !IsBinary(editor, *node, function))
    return std::nullopt;
  const std::optional<Mean> mean = MeanOf(editor, node->inputs[1]);
  return mean && mean->source == node->inputs[0] ? mean : std::nullopt;
}

// The mean that `id` is a tensor's deviation from.
std::optional<Mean> CenterOf(Editor& editor, TensorId id) {
  return MeanTakenBy(editor, editor.Producer(id, OpKind::kBinary), kSub);
}

// The mean square of `input`, or of its deviation, plus epsilon.
struct Spread {
  TensorId input;
  LayerNormAttributes attributes;

  Mean mean() const { return {input, attributes.axis}; }
};

std::optional<Spread> SpreadOf(Editor& editor, TensorId id) {
  const Affine sum = AffineOf(editor, id);
  const std::optional<Mean> variance = MeanOf(editor, sum.base);
  if (!variance || sum.scale != 1 || sum.offset < 0) return std::nullopt;
  const Node* squares = editor.Producer(variance->source);
  std::optional<Mean> center = MeanTakenBy(editor, squares, kSquaredDifference);
  if (!center) {
    if (squares == nullptr ||
        !IsUnary(editor, *squares, UnaryFunction::kSquare))
      return std::nullopt;
    center = CenterOf(editor, squares->inputs[0]);
  }
  const bool centered = center && center->axis == variance->axis;
  if (!centered && squares->kind != OpKind::kUnary) return std::nullopt;
  return Spread{centered ? center->source : squares->inputs[0],
                {sum.offset, variance->axis, centered}};
}

std::optional<Spread> SpreadUnderRoot(Editor& editor, TensorId id) {
  const Node* root = SoleProducer(editor, id, UnaryFunction::kSqrt);
  return root == nullptr ? std::nullopt : SpreadOf(editor, root->inputs[0]);
}

std::optional<Spread> SpreadUnderInverseRoot(Editor& editor, TensorId id) {
  const Node* node = editor.Producer(id);
  if (node == nullptr) return std::nullopt;
  if (IsUnary(editor, *node, UnaryFunction::kRsqrt))
    return SpreadOf(editor, node->inputs[0]);
  if (IsUnary(editor, *node, UnaryFunction::kReciprocal))
    return SpreadUnderRoot(editor, node->inputs[0]);
  if (IsBinary(editor, *node, kDiv) &&
      Scalar(editor, node->inputs[0]) == 1.0F &&
      editor.rank(node->inputs[0]) <= editor.rank(node->inputs[1]))
    return SpreadUnderRoot(editor, node->inputs[1]);
  return std::nullopt;
}

// Whether `id` is a constant with the extents of the normalized axes.
bool FitsNorm(const Editor& editor, TensorId id, const Mean& over) {
  const Dims& input = editor.tensor(over.source).shape.dims();
  const Shape& own = editor.tensor(id).shape;
  const int count = static_cast<int>(input.size()) - over.axis;
  if (!editor.tensor(id).is_constant() || !IsFloat(editor, id) ||
      own.rank() < count || own.rank() > std::ssize(input))
    return false;
  const std::span<const Dim> normalized = std::span(input).last(count);
  return std::ranges::equal(std::span(own.dims()).last(count), normalized) &&
         own.ElementCount() == Product(normalized);
}

bool ReplaceByNorm(Editor& editor, const Node& node, const Spread& spread,
                   TensorId scale = kNoTensor, TensorId bias = kNoTensor) {
  return editor.Replace(
      editor.Make(OpKind::kLayerNorm, {spread.input, scale, bias},
                  spread.attributes),
      editor.Placement(node));
}

// Where `node` divides input `side` by the root of its spread.
bool FuseQuotient(Editor& editor, const Node& node, int side) {
  std::optional<Spread> spread;
  if (IsBinary(editor, node, kMul))
    spread = SpreadUnderInverseRoot(editor, node.inputs[1 - side]);
  if (IsBinary(editor, node, kDiv) && side == 0)
    spread = SpreadUnderRoot(editor, node.inputs[1]);
  return spread &&
         (spread->attributes.centered
              ? CenterOf(editor, node.inputs[side]) == spread->mean()
              : node.inputs[side] == spread->input) &&
         ReplaceByNorm(editor, node, *spread);
}

// The other input of a node that reads `id`, or kNoTensor.
TensorId Beside(const Node& node, TensorId id) {
  if (node.inputs[0] == id) return node.inputs[1];
  return node.inputs[1] == id ? node.inputs[0] : kNoTensor;
}

// Keras writes x * factor + (bias - mean * factor), where the factor is the
// scale over the root of the spread. Input `side` is the first term.
bool FuseDistributed(Editor& editor, const Node& node, int side) {
  const Node* scaled = SoleProducer(editor, node.inputs[side], kMul);
  const Node* shift = SoleProducer(editor, node.inputs[1 - side], kSub);
  if (!IsBinary(editor, node, kAdd) || scaled == nullptr || shift == nullptr)
    return false;
  const Node* scaled_mean = SoleProducer(editor, shift->inputs[1], kMul);
  if (scaled_mean == nullptr) return false;
  const TensorId factor =
      scaled->inputs[Beside(*scaled_mean, scaled->inputs[1]) != kNoTensor];
  const TensorId mean = Beside(*scaled_mean, factor);
  TensorId inverse = factor;
  TensorId scale = kNoTensor;
  if (const Node* product = editor.Producer(factor);
      product != nullptr && IsBinary(editor, *product, kMul)) {
    scale = product->inputs[editor.tensor(product->inputs[1]).is_constant()];
    inverse = Beside(*product, scale);
  }
  const std::optional<Spread> spread = SpreadUnderInverseRoot(editor, inverse);
  return spread && spread->attributes.centered &&
         Beside(*scaled, factor) == spread->input &&
         MeanOf(editor, mean) == spread->mean() &&
         (scale == kNoTensor || FitsNorm(editor, scale, spread->mean())) &&
         FitsNorm(editor, shift->inputs[0], spread->mean()) &&
         ReplaceByNorm(editor, node, *spread, scale, shift->inputs[0]);
}

// Where input `side` is a normalization that has no such operand yet.
bool FuseScaleOrBias(Editor& editor, const Node& node, int side) {
  const Node* norm = editor.SoleProducer(node.inputs[side], OpKind::kLayerNorm);
  const bool scales = IsBinary(editor, node, kMul);
  if (norm == nullptr || (!scales && !IsBinary(editor, node, kAdd)) ||
      Input(*norm, kBias) != kNoTensor ||
      (scales && Input(*norm, kScale) != kNoTensor))
    return false;
  const int rank = editor.rank(norm->inputs[0]);
  const int axis = norm->attrs<LayerNormAttributes>().axis;
  if (rank == 0 || !FitsNorm(editor, node.inputs[1 - side],
                             {norm->inputs[0], axis < 0 ? axis + rank : axis}))
    return false;
  Node whole = *norm;
  SetInput(whole, scales ? kScale : kBias, node.inputs[1 - side]);
  whole.outputs = node.outputs;
  return editor.Replace(std::move(whole), editor.Placement(*norm));
}

}  // namespace

bool FuseNorms(Editor& editor, const Node& node) {
  if (node.kind != OpKind::kBinary) return false;
  return std::ranges::any_of(std::array{0, 1}, [&](int side) {
    return FuseQuotient(editor, node, side) ||
           FuseDistributed(editor, node, side) ||
           FuseScaleOrBias(editor, node, side);
  });
}

}  // namespace assay::transforms
