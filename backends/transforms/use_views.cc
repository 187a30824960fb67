#include <algorithm>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "backends/transforms/transposes.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/attributes/shape.h"

namespace assay::transforms {
namespace {

Order AxesOfOne(const Shape& shape) {
  Order axes;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis].is(1)) axes.push_back(axis);
  }
  return axes;
}

// A squeeze and its inverse hold for open extents too, as a reshape does not.
bool RewriteTranspose(Editor& editor, const Node& node) {
  const std::optional<Transposition> own = TranspositionOf(editor, node);
  if (!own) return false;
  const Shape source = editor.shape(own->source);
  if (!KeepsElements(source, own->order)) return false;
  const Order ones = AxesOfOne(source);
  if (ones.empty()) return editor.Forward(own->source);
  const TensorId squeezed = editor.Add(
      editor.Make(OpKind::kSqueeze, {own->source}, SqueezeAttributes{ones}));
  return editor.Replace(MakeExpandDims(
      editor, squeezed, AxesOfOne(Permuted(source.dims(), own->order))));
}

// Every backend takes this form.
bool ListPaddingByAxis(Editor& editor, const Node& node) {
  const auto amounts = PaddingByAxis(editor, node);
  if (!amounts || !node.attrs<PadAttributes>().listed_by_side) return false;
  Node pad = node;
  pad.inputs.resize(std::min<size_t>(pad.inputs.size(), 3));
  pad.inputs[1] =
      AddIntegers(editor, *amounts, Extents{editor.rank(node.inputs[0]), 2});
  pad.attributes = PadAttributes();
  return editor.Replace(std::move(pad), editor.Placement(node));
}

bool StepsForward(const Editor& editor, TensorId steps) {
  if (steps == kNoTensor) return true;
  const auto values = Integers(editor, steps);
  return values &&
         std::ranges::all_of(*values, [](int64_t step) { return step > 0; });
}

// Whether a result with as many elements as the first input is that input.
bool KeepsAllOrChangesCount(const Editor& editor, const Node& node) {
  switch (node.kind) {
    case OpKind::kAxisSlice:
      return StepsForward(editor, Input(node, 4));
    case OpKind::kStridedSlice:
      return StepsForward(editor, Input(node, 3));
    case OpKind::kPad:
      return !node.attrs<PadAttributes>().listed_by_side;
    case OpKind::kConcat:
    case OpKind::kStack:
    case OpKind::kUnstack:
    case OpKind::kSplit:
    case OpKind::kSlice:
    case OpKind::kTile:
    case OpKind::kBroadcastTo:
    case OpKind::kReshape:
      return true;
    default:
      return false;
  }
}

bool RewriteWholeCopy(Editor& editor, const Node& node) {
  if (node.outputs.size() != 1 || !KeepsAllOrChangesCount(editor, node))
    return false;
  const Tensor& input = editor.tensor(node.inputs[0]);
  const Tensor& output = editor.tensor(node.outputs[0]);
  if (!input.shape.is_static() || !output.shape.is_static() ||
      input.shape.ElementCount() != output.shape.ElementCount() ||
      input.shape.ElementCount().is(0) || input.quantization.per_axis() ||
      input.quantization.scales != output.quantization.scales ||
      input.quantization.zero_points != output.quantization.zero_points ||
      !std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                   [&](TensorId id) {
                     return id == kNoTensor || editor.tensor(id).is_constant();
                   }))
    return false;
  if (input.shape == output.shape) return editor.Forward(node.inputs[0]);
  return !IsView(node.kind) &&
         editor.Replace(
             MakeReshape(editor, node.inputs[0], output.shape.extents()));
}

}  // namespace

bool UseViews(Editor& editor, const Node& node) {
  if (node.kind == OpKind::kTranspose) return RewriteTranspose(editor, node);
  return (node.kind == OpKind::kPad && ListPaddingByAxis(editor, node)) ||
         RewriteWholeCopy(editor, node);
}

}  // namespace assay::transforms
