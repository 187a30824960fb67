#include <algorithm>
#include <span>

#include "backends/transforms/operands.h"
#include "backends/transforms/transposes.h"
#include "validator/ir/attributes/indexing.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/attributes/normalization.h"
#include "validator/ir/attributes/reduction.h"
#include "validator/ir/attributes/resample.h"
#include "validator/ir/attributes/shape.h"

namespace assay::transforms {
namespace {

// Convolutions will undo this one, however far it is carried.
bool RestoresChannelsFirst(const Order& order) {
  return order.size() > 2 &&
         Inverse(order) == ChannelsToLast(static_cast<int>(order.size()));
}

// Another is not moved if that would repeat it.
std::optional<Transposition> SinkableAt(Editor& editor, TensorId id) {
  std::optional<Transposition> found = TranspositionOf(editor, id);
  if (found && !editor.HasOneUse(id) && !RestoresChannelsFirst(found->order))
    return std::nullopt;
  return found;
}

// `axis` of a transposition's result, which may be negative, in its source. One
// out of range stays so.
int SourceAxis(const Order& order, int64_t axis) {
  const int64_t rank = std::ssize(order);
  if (axis < -rank || axis >= rank) return static_cast<int>(rank);
  return static_cast<int>(order[axis < 0 ? axis + rank : axis]);
}

// The order that is left once some axes of the result are gone from both sides.
Order Without(const Order& order, const Order& axes) {
  const Order gone = Permuted(order, axes);
  Order left;
  for (const int64_t axis : order) {
    if (std::ranges::count(gone, axis) == 0) left.push_back(axis);
  }
  Order ascending = left;
  std::ranges::sort(ascending);
  for (int64_t& axis : left)
    axis = std::ranges::find(ascending, axis) - ascending.begin();
  return left;
}

// One that broadcasts to `rank`, with the axes that it lacks.
TensorId WithRank(Editor& editor, TensorId id, int rank) {
  if (editor.rank(id) == rank) return id;
  return editor.Add(
      MakeExpandDims(editor, id, FirstAxes(rank - editor.rank(id))));
}

bool IsCheapToTranspose(Editor& editor, TensorId id, const Order& order) {
  const Dims dims = editor.shape(id).dims();
  if (editor.tensor(id).is_constant() ||
      std::ranges::count(dims, Dim(1)) + 1 >= std::ssize(dims))
    return true;
  if (dims.size() != order.size()) return false;
  const Transposition whole = Composed(editor, id, order);
  return KeepsElements(editor.shape(whole.source), whole.order);
}

// For a node whose inputs all broadcast, or are all joined. Finds the order
// that is worth moving past it, and gives it the inputs in that order's source.
std::optional<Order> TransposeInputs(Editor& editor, Node& node) {
  const int rank = editor.rank(node.outputs[0]);
  std::optional<Order> order;
  for (const TensorId id : node.inputs) {
    const Shape& shape = editor.tensor(id).shape;
    if (!shape.has_rank() || shape.rank() > rank) return std::nullopt;
    if (shape.rank() < rank || (order && RestoresChannelsFirst(*order)))
      continue;
    if (const auto found = SinkableAt(editor, id)) order = found->order;
  }
  if (!order) return std::nullopt;
  const Order back = Inverse(*order);
  const int64_t costly = std::ranges::count_if(node.inputs, [&](TensorId id) {
    return !IsCheapToTranspose(editor, id, back);
  });
  if (costly >
      (RestoresChannelsFirst(*order) ? std::ssize(node.inputs) / 2 : 0))
    return std::nullopt;
  for (TensorId& id : node.inputs) {
    if (editor.rank(id) == rank || !editor.shape(id).ElementCount().is(1))
      id = Transposed(editor, WithRank(editor, id, rank), back);
  }
  return order;
}

// Each function from here on adapts `node` to the source of its first input,
// and returns the order of its outputs, or nothing if it cannot.

// For an operand that lists axes, and by default the first `count`.
std::optional<Order> MapAxesOperand(Editor& editor, Node& node, size_t operand,
                                    int64_t count, const Order& order) {
  const int rank = static_cast<int>(order.size());
  if (count < 0 || count > rank) return std::nullopt;
  const std::optional<Order> axes =
      Input(node, operand) == kNoTensor
          ? FirstAxes(count)
          : Axes(editor, node.inputs[operand], rank);
  if (!axes) return std::nullopt;
  const bool is_scalar = Input(node, operand) != kNoTensor &&
                         editor.rank(node.inputs[operand]) == 0;
  SetInput(node, operand,
           AddIntegers(editor, Permuted(order, *axes),
                       is_scalar ? std::optional(Extents()) : std::nullopt));
  return order;
}

std::optional<Order> AdaptReduce(Editor& editor, Node& node, bool keep_dims,
                                 const Order& order) {
  const auto axes =
      Axes(editor, Input(node, 1), static_cast<int>(order.size()));
  if (!axes || axes->empty()) return std::nullopt;
  MapAxesOperand(editor, node, 1, 0, order);
  return keep_dims ? order : Without(order, *axes);
}

std::optional<Order> AdaptSqueeze(Editor& editor, Node& node,
                                  const Order& order) {
  Order& listed = AttributesOf<SqueezeAttributes>(node).axes;
  if (Input(node, 1) == kNoTensor)
    SetInput(node, 1, AddIntegers(editor, std::exchange(listed, {})));
  return AdaptReduce(editor, node, /*keep_dims=*/false, order);
}

// The new axes keep their positions, except that channels stay last.
std::optional<Order> AdaptExpandDims(Editor& editor, Node& node,
                                     const Order& order) {
  const int rank = editor.rank(node.outputs[0]);
  std::optional<Order> axes = Axes(editor, node.inputs[1], rank);
  if (!axes || axes->empty() || !RestoresChannelsFirst(order) ||
      std::ranges::min(*axes) < 2)
    return std::nullopt;
  for (int64_t& axis : *axes) --axis;
  node.inputs[1] = AddIntegers(editor, *axes);
  return Inverse(ChannelsToLast(rank));
}

std::optional<Order> AdaptResample(Node& node, const Order& order) {
  Order& axes = AttributesOf<ResampleAttributes>(node).axes;
  if (axes.empty()) axes = FirstAxes(std::ssize(order));
  for (int64_t& axis : axes) axis = SourceAxis(order, axis);
  return order;
}

std::optional<Order> AdaptQuantization(const Editor& editor, Node& node,
                                       const Order& order) {
  auto& attributes = AttributesOf<LinearQuantizationAttributes>(node);
  const Shape scales = editor.shape(node.inputs[attributes.kScale]);
  if (attributes.block_size != 0 || !scales.is_static()) return std::nullopt;
  if (!scales.ElementCount().is(1))
    attributes.axis = SourceAxis(order, attributes.axis);
  return order;
}

std::optional<Order> AdaptSoftmax(Node& node, const Order& order) {
  auto& attributes = AttributesOf<SoftmaxAttributes>(node);
  const int last = static_cast<int>(order.size()) - 1;
  if (attributes.flatten || SourceAxis(order, attributes.axis) != last)
    return std::nullopt;
  attributes.axis = -1;
  return order;
}

std::optional<Order> AdaptBlocks(Node& node, const Order& order) {
  auto& attributes = AttributesOf<BlockAttributes>(node);
  if (!attributes.channels_first || !RestoresChannelsFirst(order))
    return std::nullopt;
  attributes.channels_first = false;
  return order;
}

std::optional<Order> Adapt(Editor& editor, Node& node, const Order& order) {
  const auto map_axis = [&](int& axis) {
    axis = SourceAxis(order, axis);
    return order;
  };
  switch (node.kind) {
    case OpKind::kUnary:
    case OpKind::kClip:
    case OpKind::kCast:
      return order;
    case OpKind::kQuantizeLinear:
    case OpKind::kDequantizeLinear:
      return AdaptQuantization(editor, node, order);
    case OpKind::kSplit:
      return MapAxesOperand(editor, node, 1, 0, order);
    case OpKind::kAxisSlice:
      return MapAxesOperand(
          editor, node, 3,
          editor.shape(node.inputs[1]).ElementCount().value_or(-1), order);
    case OpKind::kPad:
      if (!node.attrs<PadAttributes>().listed_by_side) return std::nullopt;
      return MapAxesOperand(editor, node, 3, std::ssize(order), order);
    case OpKind::kReduce:
      return AdaptReduce(editor, node, node.attrs<ReduceAttributes>().keep_dims,
                         order);
    case OpKind::kArgReduce:
      return AdaptReduce(editor, node,
                         node.attrs<ArgReduceAttributes>().keep_dims, order);
    case OpKind::kSqueeze:
      return AdaptSqueeze(editor, node, order);
    case OpKind::kExpandDims:
      return AdaptExpandDims(editor, node, order);
    case OpKind::kResample:
      return AdaptResample(node, order);
    case OpKind::kSoftmax:
    case OpKind::kLogSoftmax:
      return AdaptSoftmax(node, order);
    case OpKind::kL2Norm:
      return map_axis(AttributesOf<L2NormAttributes>(node).axis);
    case OpKind::kLocalResponseNorm:
      return map_axis(AttributesOf<LocalResponseNormAttributes>(node).axis);
    case OpKind::kDepthToSpace:
    case OpKind::kSpaceToDepth:
      return AdaptBlocks(node, order);
    default:
      return std::nullopt;
  }
}

bool SinkThroughFirstInput(Editor& editor, const Node& node) {
  const std::optional<Transposition> input = SinkableAt(editor, Input(node, 0));
  if (!input) return false;
  if (node.kind == OpKind::kReshape)
    return SinkThroughReshape(editor, node, *input);
  Node moved = node;
  moved.inputs[0] = input->source;
  const std::optional<Order> order = Adapt(editor, moved, input->order);
  return order && ReplaceTransposed(editor, std::move(moved), *order,
                                    editor.Placement(node));
}

bool SinkThroughAllInputs(Editor& editor, const Node& node) {
  Node moved = node;
  const std::optional<Order> order = TransposeInputs(editor, moved);
  if (!order) return false;
  if (node.kind == OpKind::kConcat) {
    int& axis = AttributesOf<AxisAttributes>(moved).axis;
    axis = SourceAxis(*order, axis);
  }
  return ReplaceTransposed(editor, std::move(moved), *order);
}

bool Merge(Editor& editor, const Node& node) {
  const std::optional<Transposition> own = TranspositionOf(editor, node);
  if (!own) return false;
  const Transposition whole = Composed(editor, own->source, own->order);
  if (std::ranges::is_sorted(whole.order)) return editor.Forward(whole.source);
  return whole.source != own->source &&
         editor.Replace(MakeTranspose(editor, whole));
}

// Asking for a tensor's extents must not be the reason that it is computed.
bool ReadShapeOfSource(Editor& editor, const Node& node) {
  const std::optional<Transposition> input =
      TranspositionOf(editor, node.inputs[0]);
  if (!input) return false;
  Node shape = editor.Make(OpKind::kShape, {input->source}, ShapeAttributes());
  shape.outputs = {editor.AddTensor(node.outputs[0], Shape())};
  const TensorId extents = editor.Add(std::move(shape));
  const TensorId axes =
      AddIntegers(editor, node.attrs<ShapeAttributes>().Select(input->order));
  return editor.Replace(
      editor.Make(OpKind::kGather, {extents, axes}, GatherAttributes()));
}

// A product can read its second operand with the last two axes swapped.
bool TransposeInProduct(Editor& editor, const Node& node) {
  const std::optional<Transposition> right =
      TranspositionOf(editor, node.inputs[1]);
  if (!right || right->order.size() < 2 || editor.rank(node.inputs[0]) < 2)
    return false;
  if (right->order != LastTwoSwapped(editor.rank(right->source))) return false;
  Node product = node;
  product.inputs[1] = right->source;
  AttributesOf<MatMulAttributes>(product).transpose_b ^= true;
  return editor.Replace(std::move(product), editor.Placement(node));
}

}  // namespace

bool SinkTransposition(Editor& editor, const Node& node) {
  if (node.kind == OpKind::kTranspose) return Merge(editor, node);
  // TFLite's models have their channels last already.
  if (!node.typed_by_schema) return false;
  switch (node.kind) {
    case OpKind::kShape:
      return ReadShapeOfSource(editor, node);
    case OpKind::kMatMul:
      return TransposeInProduct(editor, node);
    case OpKind::kBinary:
    case OpKind::kSum:
    case OpKind::kSelect:
    case OpKind::kConcat:
      return SinkThroughAllInputs(editor, node);
    default:
      return SinkThroughFirstInput(editor, node);
  }
}

}  // namespace assay::transforms
