// Finds softmax(scale * query x key' + mask) x value.

#include <algorithm>
#include <optional>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "backends/transforms/transposes.h"
#include "validator/ir/attributes/attention.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/normalization.h"

namespace assay::transforms {
namespace {

using enum AttentionAttributes::Input;

// PyTorch gives zeros to a query that sees no key, as kAttention does.
TensorId BehindNanGuard(Editor& editor, TensorId id) {
  const Node* select = editor.SoleProducer(id, OpKind::kSelect);
  if (select == nullptr) return editor.HasOneUse(id) ? id : kNoTensor;
  const Node* is_nan =
      SoleProducer(editor, select->inputs[0], UnaryFunction::kIsNan);
  const bool guards = is_nan != nullptr &&
                      is_nan->inputs[0] == select->inputs[2] &&
                      Scalar(editor, select->inputs[1]) == 0.0F;
  return guards ? select->inputs[2] : kNoTensor;
}

// What the softmax that yields `weights` reads, or kNoTensor.
TensorId ScoresOf(Editor& editor, TensorId weights) {
  const Node* softmax =
      editor.Producer(BehindNanGuard(editor, weights), OpKind::kSoftmax);
  if (softmax == nullptr) return kNoTensor;
  const auto& attributes = softmax->attrs<SoftmaxAttributes>();
  return attributes.beta == 1 &&
                 attributes.IsAlongLastAxis(editor.shape(softmax->inputs[0]))
             ? softmax->inputs[0]
             : kNoTensor;
}

// Takes a constant factor of `id` into `scale`.
TensorId Unscaled(Editor& editor, TensorId id, float& scale) {
  const Affine scaled = AffineOf(editor, id);
  if (scaled.offset != 0) return id;
  scale *= scaled.scale;
  return scaled.base;
}

// A product would broadcast, and kAttention does not.
bool HaveOneBatch(const Editor& editor, TensorId a, TensorId b) {
  const Dims& first = editor.tensor(a).shape.dims();
  const Dims& second = editor.tensor(b).shape.dims();
  return IsFloat(editor, a) && IsFloat(editor, b) &&
         first.size() == second.size() &&
         std::equal(first.begin(), first.end() - 2, second.begin(),
                    ProvablyEqual);
}

// A mask is taken to have no more queries, keys or samples than the scores,
// where those are open.
bool FitsScores(const Shape& mask, const Shape& scores) {
  return mask.has_rank() && mask.rank() <= scores.rank() &&
         std::equal(
             mask.dims().rbegin(), mask.dims().rend(), scores.dims().rbegin(),
             [](Dim own, Dim other) { return own.is(1) || !other.is(1); });
}

bool FuseScores(Editor& editor, const Node& node, TensorId scores,
                TensorId mask) {
  float scale = 1;
  const Node* product =
      editor.SoleProducer(Unscaled(editor, scores, scale), OpKind::kMatMul);
  if (product == nullptr || product->attrs<MatMulAttributes>().transpose_a)
    return false;
  const TensorId query = Unscaled(editor, product->inputs[0], scale);
  TensorId key = Unscaled(editor, product->inputs[1], scale);
  TensorId value = node.inputs[1];
  const int rank = editor.rank(query);
  if ((rank != 3 && rank != 4) || editor.rank(node.outputs[0]) != rank ||
      !HaveOneBatch(editor, query, key) ||
      !HaveOneBatch(editor, query, value) ||
      (mask != kNoTensor &&
       !FitsScores(editor.shape(mask), editor.shape(scores))))
    return false;
  if (!product->attrs<MatMulAttributes>().transpose_b)
    key = Transposed(editor, key, LastTwoSwapped(rank));
  if (node.attrs<MatMulAttributes>().transpose_b)
    value = Transposed(editor, value, LastTwoSwapped(rank));
  // At rank 3 each matrix is a sample with one head.
  if (rank == 3 && mask != kNoTensor && editor.rank(mask) == 3)
    mask = editor.Add(MakeExpandDims(editor, mask, Order{1}));
  const int32_t heads = rank == 3 ? 1 : 0;
  return editor.Replace(
      editor.Make(
          OpKind::kAttention, {query, key, value, mask},
          AttentionAttributes{
              .query_heads = heads, .key_heads = heads, .scale = scale}),
      editor.Placement(node));
}

bool FuseProducts(Editor& editor, const Node& node) {
  if (node.attrs<MatMulAttributes>().transpose_a) return false;
  const TensorId scores = ScoresOf(editor, node.inputs[0]);
  if (scores == kNoTensor) return false;
  const Node* sum = SoleProducer(editor, scores, BinaryFunction::kAdd);
  if (sum == nullptr) return FuseScores(editor, node, scores, kNoTensor);
  return FuseScores(editor, node, sum->inputs[0], sum->inputs[1]) ||
         FuseScores(editor, node, sum->inputs[1], sum->inputs[0]);
}

// Attention reads and writes heads that lie side by side, so the transpositions
// around it can go.
bool JoinHeads(Editor& editor, const Node& node) {
  const Order swapped = {0, 2, 1, 3};
  const std::optional<Transposition> last = TranspositionOf(editor, node);
  const Node* attention =
      editor.SoleProducer(node.inputs[0], OpKind::kAttention);
  if (!last || last->order != swapped || attention == nullptr) return false;
  Node joined = *attention;
  auto& attributes = AttributesOf<AttentionAttributes>(joined);
  int64_t size = 0;
  for (const int input : {kQuery, kKey, kValue}) {
    const Shape shape = editor.shape(joined.inputs[input]);
    if (shape.rank() != 4 || (shape[1] * shape[3]).value_or(0) == 0)
      return false;
    (input == kQuery ? attributes.query_heads : attributes.key_heads) =
        static_cast<int32_t>(shape[1].value());
    size = shape[3].value();
    const Transposition split = Composed(editor, joined.inputs[input], swapped);
    if (!std::ranges::is_sorted(split.order)) return false;
    joined.inputs[input] = editor.Add(
        MakeReshape(editor, split.source, {0, 0, shape[1].value() * size}));
  }
  const Shape heads = editor.shape(node.outputs[0]);
  const int64_t count = attributes.query_heads;
  const TensorId result =
      editor.AddTensor(node.outputs[0], {heads[0], heads[1], count * size});
  joined.outputs = {result};
  if (!editor.Replace(std::move(joined), editor.Placement(*attention)))
    return false;
  Node split = MakeReshape(editor, result, {0, 0, count, size});
  split.outputs = node.outputs;
  editor.Add(std::move(split));
  return true;
}

}  // namespace

bool FuseAttention(Editor& editor, const Node& node) {
  if (node.kind == OpKind::kTranspose) return JoinHeads(editor, node);
  return node.kind == OpKind::kMatMul && FuseProducts(editor, node);
}

}  // namespace assay::transforms
