#include <algorithm>
#include <cmath>
#include <vector>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/normalization.h"
#include "validator/ir/attributes/standardization.h"

namespace assay::transforms {
namespace {

// A product and a sum, which a layer before it can take in.
bool SpellOutBatchNorm(Editor& editor, const Node& node) {
  const auto& attributes = node.attrs<BatchNormAttributes>();
  const TensorId input = node.inputs[0];
  if (attributes.training || attributes.per_element ||
      node.outputs.size() != 1 || !IsFloat(editor, input) ||
      editor.rank(input) < 2 || !editor.shape(input)[1].is_constant())
    return false;
  auto factors = Floats(editor, node.inputs[1]);
  auto terms = Floats(editor, node.inputs[2]);
  const auto means = Floats(editor, node.inputs[3]);
  const auto variances = Floats(editor, node.inputs[4]);
  if (!factors || !terms || !means || !variances) return false;
  for (size_t i = 0; i < factors->size(); ++i) {
    (*factors)[i] /= std::sqrt((*variances)[i] + attributes.epsilon);
    (*terms)[i] -= (*means)[i] * (*factors)[i];
    if (!std::isfinite((*terms)[i])) return false;
  }
  Extents dims(editor.rank(input) - 1, 1);
  dims[0] = std::ssize(*factors);
  const TensorId product = editor.Add(MakeBinary(
      editor, BinaryFunction::kMul, input, AddFloats(editor, *factors, dims)));
  return editor.Replace(MakeBinary(editor, BinaryFunction::kAdd, product,
                                   AddFloats(editor, *terms, dims)));
}

// A GAN's generator is often exported as it trains, on one image.
bool UseInstanceNorm(Editor& editor, const Node& node) {
  const auto& attributes = node.attrs<BatchNormAttributes>();
  const Shape input = editor.shape(node.inputs[0]);
  if (!attributes.training || attributes.per_element ||
      node.outputs.size() != 1 || input.rank() < 3 || !input[0].is(1) ||
      // Only then are their shapes sure to have been checked.
      !input[1].is_constant() ||
      !std::all_of(
          node.inputs.begin() + 1, node.inputs.end(), [&](TensorId id) {
            return IsFloat(editor, id) && editor.tensor(id).is_constant();
          }))
    return false;
  return editor.Replace(
      editor.Make(OpKind::kGroupNorm,
                  {node.inputs.begin(), node.inputs.begin() + 3},
                  GroupNormAttributes{.epsilon = attributes.epsilon}),
      editor.Placement(node));
}

bool AlwaysBroadcasts(const Shape& from, const Shape& to) {
  return from.has_rank() && from.rank() <= to.rank() &&
         std::equal(from.dims().rbegin(), from.dims().rend(),
                    to.dims().rbegin(), [](const Dim& own, const Dim& whole) {
                      return own.is(1) || ProvablyEqual(own, whole);
                    });
}

// A product, which a backend may have a kernel for where it has none for a
// kGemm.
bool SpellOutGemm(Editor& editor, const Node& node) {
  const auto& [product, alpha, beta] = node.attrs<GemmAttributes>();
  const Shape a = editor.shape(node.inputs[0]);
  const Shape b = editor.shape(node.inputs[1]);
  const Shape result = editor.shape(node.outputs[0]);
  const TensorId addend = Input(node, 2);
  // That becomes a fully connected layer.
  if (editor.tensor(node.inputs[1]).is_constant() && !product.transpose_a)
    return false;
  // No request may fail the helpers, nor widen the result by its addend.
  if (!IsFloat(editor, node.outputs[0]) || a.rank() != 2 || b.rank() != 2 ||
      beta == 0 ||
      !ProvablyEqual(a[product.transpose_a ? 0 : 1],
                     b[product.transpose_b ? 1 : 0]) ||
      (addend != kNoTensor && !AlwaysBroadcasts(editor.shape(addend), result)))
    return false;
  Node last =
      editor.Make(OpKind::kMatMul, {node.inputs[0], node.inputs[1]}, product);
  last.outputs = node.outputs;
  if (editor.Placement(last) >= editor.Placement(node)) return false;
  last.outputs.clear();
  const auto times = [&](TensorId x, float factor) {
    return MakeBinary(editor, BinaryFunction::kMul, x,
                      AddFloats(editor, {&factor, 1}));
  };
  if (alpha != 1) last = times(editor.Add(std::move(last)), alpha);
  if (addend != kNoTensor) {
    const TensorId term = beta == 1 ? addend : editor.Add(times(addend, beta));
    last = MakeBinary(editor, BinaryFunction::kAdd, editor.Add(std::move(last)),
                      term);
  }
  return editor.Replace(std::move(last));
}

bool UseSquare(Editor& editor, const Node& node) {
  const TensorId base = node.inputs[0];
  const TensorId other = node.inputs[1];
  const bool squares =
      IsBinary(editor, node, BinaryFunction::kPow)
          ? editor.rank(other) <= editor.rank(base) &&
                (Scalar(editor, other) == 2.0F ||
                 Integers(editor, other) == std::vector<int64_t>{2})
          : IsBinary(editor, node, BinaryFunction::kMul) && other == base;
  return squares &&
         editor.Replace(MakeUnary(editor, {UnaryFunction::kSquare}, base),
                        editor.Placement(node));
}

bool UseRelu6(Editor& editor, const Node& node) {
  return BoundsOf(editor, node) == Bounds{0, 6} &&
         editor.Replace(
             MakeUnary(editor, {UnaryFunction::kRelu6}, node.inputs[0]),
             editor.Placement(node));
}

bool UseBinary(Editor& editor, const Node& node) {
  const auto& attributes = node.attrs<SumAttributes>();
  if (node.inputs.size() != 2 || attributes.averages ||
      !IsFloat(editor, node.inputs[0]))
    return false;
  return editor.Replace(
      editor.Make(OpKind::kBinary, node.inputs,
                  BinaryAttributes{.function = attributes.function,
                                   .broadcasts = attributes.broadcasts}),
      editor.Placement(node));
}

// Old opsets flatten the axes from `axis` on, of which there is mostly one.
bool UseLastAxis(Editor& editor, const Node& node) {
  Node softmax = node;
  auto& attributes = AttributesOf<SoftmaxAttributes>(softmax);
  if (!attributes.flatten || editor.rank(node.inputs[0]) == 0 ||
      !attributes.IsAlongLastAxis(editor.shape(node.inputs[0])))
    return false;
  attributes.flatten = false;
  return editor.Replace(std::move(softmax));
}

bool SkipCopy(Editor& editor, const Node& node) {
  const Tensor& input = editor.tensor(node.inputs[0]);
  const Tensor& output = editor.tensor(node.outputs[0]);
  // A cast may saturate a minifloat's infinity.
  return input.dtype == output.dtype && !input.is_constant() &&
         !kMinifloatTypes.contains(input.dtype) && input.quantization.empty() &&
         output.quantization.empty() && editor.Forward(node.inputs[0]);
}

}  // namespace

bool Simplify(Editor& editor, const Node& node) {
  switch (node.kind) {
    case OpKind::kBatchNorm:
      return SpellOutBatchNorm(editor, node) || UseInstanceNorm(editor, node);
    case OpKind::kGemm:
      return SpellOutGemm(editor, node);
    case OpKind::kBinary:
      return UseSquare(editor, node);
    case OpKind::kClip:
      return UseRelu6(editor, node);
    case OpKind::kSum:
      return UseBinary(editor, node);
    case OpKind::kSoftmax:
    case OpKind::kLogSoftmax:
      return UseLastAxis(editor, node);
    case OpKind::kCast:
    case OpKind::kIdentity:
      return SkipCopy(editor, node);
    default:
      return false;
  }
}

}  // namespace assay::transforms
