#include <algorithm>
#include <vector>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "validator/ir/attributes/shape.h"

namespace assay::transforms {
namespace {

// Of a result such as an extent that is the same in every request.
bool FoldKnownElements(Editor& editor, const Node& node) {
  const TensorId result = node.outputs[0];
  const Dims* elements = editor.Elements(result);
  if (node.outputs.size() != 1 || elements == nullptr ||
      !Shape(*elements).is_static() || !editor.shape(result).is_static())
    return false;
  const int64_t width = ByteSize(editor.type(result), 1);
  std::vector<std::byte> bytes;
  for (const int64_t value : Shape(*elements).extents()) {
    const ByteSpan low = std::as_bytes(std::span(&value, 1)).first(width);
    bytes.insert(bytes.end(), low.begin(), low.end());
  }
  return editor.SetConstant(bytes);
}

// Exporters compute a reshape's extents from those of its input. Where open
// extents keep their axes, a 0 says the same.
bool FixReshapedExtents(Editor& editor, const Node& node) {
  if (node.kind != OpKind::kReshape || editor.rank(node.inputs[0]) == 0)
    return false;
  const TensorId operand = Input(node, 1);
  const Dims* requested = editor.Elements(operand);
  if (requested == nullptr || editor.rank(operand) != 1) return false;
  const Shape input = editor.shape(node.inputs[0]);
  Extents extents;
  for (const Dim& extent : *requested) {
    const int axis = static_cast<int>(extents.size());
    const bool copies =
        axis < input.rank() && ProvablyEqual(extent, input[axis]);
    if (extent.is(0) || (!extent.is_constant() && !copies)) return false;
    extents.push_back(extent.value_or(0));
  }
  Node reshape = node;
  reshape.inputs.resize(1);
  AttributesOf<ReshapeAttributes>(reshape).extents = std::move(extents);
  AttributesOf<ReshapeAttributes>(reshape).zero_copies = true;
  return editor.Replace(std::move(reshape));
}

// Validation has not seen the constants that folding made. A node that they
// fail is left to the reference, to fail each request as it would have.
bool ConcealConstants(Editor& editor, Node node) {
  node.faulty = true;
  for (TensorId& id : node.inputs) {
    if (id != kNoTensor && editor.tensor(id).is_constant())
      id = editor.Conceal(id);
  }
  editor.Keep(std::move(node));
  return true;
}

// Statistics and indices that nothing reads would keep a node from folding, and
// from the tuned kernels.
bool DropUnusedOutputs(Editor& editor, const Node& node) {
  if ((node.kind != OpKind::kBatchNorm && node.kind != OpKind::kLayerNorm &&
       node.kind != OpKind::kPool) ||
      node.outputs.size() == 1 ||
      std::any_of(
          node.outputs.begin() + 1, node.outputs.end(),
          [&](TensorId id) { return id != kNoTensor && editor.IsUsed(id); }))
    return false;
  Node plain = node;
  plain.outputs.resize(1);
  return editor.Replace(std::move(plain));
}

}  // namespace

bool FoldConstants(Editor& editor, const Node& node) {
  if (!node.subgraphs.empty() || node.outputs.empty()) return false;
  if (DropUnusedOutputs(editor, node)) return true;
  switch (editor.Check(node)) {
    case Editor::Verdict::kFails:
      return ConcealConstants(editor, node);
    case Editor::Verdict::kFolded:
      return true;
    case Editor::Verdict::kPasses:
      return FoldKnownElements(editor, node) ||
             FixReshapedExtents(editor, node);
  }
  return false;
}

}  // namespace assay::transforms
