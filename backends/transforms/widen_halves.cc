#include <algorithm>

#include "absl/strings/str_cat.h"
#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "validator/ir/attributes/conversion.h"

namespace assay::transforms {
namespace {

using enum OpKind;

constexpr OpKind kComputingKinds[] = {
    kConv,      kTransposeConv,  kMatMul,    kGemm,      kPool,
    kSoftmax,   kLogSoftmax,     kBatchNorm, kGroupNorm, kLayerNorm,
    kAttention, kResample,       kUnary,     kBinary,    kSum,
    kReduce,    kGatedRecurrent, kClip};
// These gain nothing from a wider type, unless it is at hand.
constexpr OpKind kFollowingKinds[] = {
    kIdentity, kReshape,   kSqueeze,      kExpandDims,  kFlatten,
    kShape,    kConcat,    kSplit,        kTranspose,   kAxisSlice,
    kPad,      kGather,    kSelect,       kBroadcastTo, kTile,
    kCast,     kArgReduce, kDepthToSpace, kSpaceToDepth};

bool IsHalf(const Editor& editor, TensorId id) {
  return id != kNoTensor && kHalfTypes.contains(editor.type(id));
}

// The float32 tensor that this rewrite has narrowed to `id`, or kNoTensor.
TensorId WideSource(Editor& editor, TensorId id) {
  const Node* cast = IsHalf(editor, id) ? editor.Producer(id, kCast) : nullptr;
  return cast != nullptr && cast->origin.operators == 0 ? cast->inputs[0]
                                                        : kNoTensor;
}

TensorId AddCast(Editor& editor, TensorId from, TensorId to) {
  Node cast = editor.Make(kCast, {from}, CastAttributes());
  cast.outputs = {to};
  return editor.Add(std::move(cast));
}

TensorId AddWideTensor(Editor& editor, TensorId half) {
  return editor.AddTensor(half, editor.shape(half), DataType::kFloat32);
}

TensorId Widened(Editor& editor, TensorId id) {
  if (const TensorId source = WideSource(editor, id); source != kNoTensor)
    return source;
  return editor.AddOnce(absl::StrCat(id), [&] {
    return AddCast(editor, id, AddWideTensor(editor, id));
  });
}

bool ShouldWiden(Editor& editor, const Node& node) {
  if (!node.typed_by_schema) return false;
  // A cast's result keeps the rounding that the model asks for.
  if (node.kind == kCast && IsHalf(editor, node.outputs[0])) return false;
  if (std::ranges::count(kComputingKinds, node.kind) > 0) {
    return std::ranges::any_of(node.inputs,
                               [&](TensorId id) { return IsHalf(editor, id); });
  }
  return std::ranges::count(kFollowingKinds, node.kind) > 0 &&
         std::ranges::any_of(node.inputs, [&](TensorId id) {
           return WideSource(editor, id) != kNoTensor;
         });
}

}  // namespace

bool WidenHalves(Editor& editor, const Node& node) {
  if (!ShouldWiden(editor, node)) return false;
  Node wide = node;
  for (TensorId& id : wide.inputs) {
    if (IsHalf(editor, id)) id = Widened(editor, id);
  }
  for (TensorId& id : wide.outputs) {
    if (IsHalf(editor, id)) id = AddWideTensor(editor, id);
  }
  const std::vector<TensorId> results = wide.outputs;
  if (!editor.Replace(std::move(wide))) return false;
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i] != node.outputs[i])
      AddCast(editor, results[i], node.outputs[i]);
  }
  return true;
}

}  // namespace assay::transforms
