#include "validator/ir/attributes/window.h"

#include <algorithm>
#include <utility>

#include "validator/ops/common.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

using List = std::vector<int64_t>;

// Bounding each value keeps the arithmetic on it within int64.
absl::Status CheckList(const OpContext& op, const char* what, const List& list,
                       size_t count, int64_t least) {
  if (list.size() != count) {
    return op.Fail("%s has shape %s, which takes %d %s, but there are %d",
                   op.Name(0), op.shape(0), count, what, list.size());
  }
  for (const int64_t value : list) {
    if (value < least || value > INT32_MAX)
      return op.Fail("the %s include %d, but each must be from %d to %d", what,
                     value, least, INT32_MAX);
  }
  return absl::OkStatus();
}

absl::Status CheckAxes(const OpContext& op, const char* what, const List& axes,
                       int64_t rank) {
  int64_t least = 0;
  for (const int64_t axis : axes) {
    if (axis < 0 || axis >= rank)
      return op.Fail("the %s include %d, outside [0, %d)", what, axis, rank);
    if (axis < least)
      return op.Fail("the %s repeat or go back at axis %d", what, axis);
    least = axis + 1;
  }
  return absl::OkStatus();
}

// Checks what gather and scatter share, and gives the shape of the windows'
// tensor, unknown on the axes within a window.
absl::StatusOr<Dims> CheckIndexing(const OpContext& op) {
  const auto& indexing = op.attrs<WindowIndexing>();
  RETURN_IF_ERROR(op.CheckType(1, kIndexTypes));
  ASSIGN_OR_RETURN(const Dims operand, op.RankedShape(0));
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(1));
  const int64_t vector_axis = indexing.index_vector_axis;
  if (vector_axis < 0 || vector_axis > std::ssize(dims)) {
    return op.Fail("the index vector axis is %d, but %s takes 0 to %d",
                   vector_axis, op.Name(1), dims.size());
  }
  if (vector_axis == std::ssize(dims)) dims.emplace_back(1);
  if (ProvablyDiffer(dims[vector_axis], std::ssize(indexing.index_map))) {
    return op.Fail("%s holds vectors of %s indices, but %d are mapped to axes",
                   op.Name(1), dims[vector_axis], indexing.index_map.size());
  }
  dims.erase(dims.begin() + vector_axis);
  if (indexing.window_axes.size() + indexing.dropped_axes.size() !=
      operand.size()) {
    return op.Fail(
        "%s has rank %d, but the options give %d window axes and %d dropped "
        "ones",
        op.Name(0), operand.size(), indexing.window_axes.size(),
        indexing.dropped_axes.size());
  }
  List mapped = indexing.index_map;
  std::ranges::sort(mapped);
  RETURN_IF_ERROR(CheckAxes(op, "indexed axes", mapped, std::ssize(operand)));
  RETURN_IF_ERROR(CheckAxes(op, "dropped axes", indexing.dropped_axes,
                            std::ssize(operand)));
  RETURN_IF_ERROR(
      CheckAxes(op, "window axes", indexing.window_axes,
                std::ssize(dims) + std::ssize(indexing.window_axes)));
  for (const int64_t axis : indexing.window_axes)
    dims.emplace(dims.begin() + axis);
  return dims;
}

absl::Status InferGather(OpContext& op) {
  const auto& indexing = op.attrs<WindowIndexing>();
  ASSIGN_OR_RETURN(Dims dims, CheckIndexing(op));
  const Shape& operand = op.shape(0);
  RETURN_IF_ERROR(
      CheckList(op, "slice sizes", indexing.slice_sizes, operand.rank(), 0));
  auto window_axis = indexing.window_axes.begin();
  for (int axis = 0; axis < operand.rank(); ++axis) {
    const int64_t size = indexing.slice_sizes[axis];
    if (size > operand[axis].value_or(size)) {
      return op.Fail("a slice takes %d elements of axis %d, but %s has %s",
                     size, axis, op.Name(0), operand[axis]);
    }
    if (!std::ranges::binary_search(indexing.dropped_axes, axis)) {
      dims[*window_axis++] = size;
    } else if (size != 1) {
      return op.Fail(
          "a slice takes %d elements of axis %d, but a dropped axis takes 1",
          size, axis);
    }
  }
  return SetOutputLike(op, 0, dims);
}

absl::Status CheckCombiner(const OpContext& op) {
  const std::optional<Combiner> combiner = CombinerOf(op);
  const bool scatter = op.kind() == OpKind::kWindowScatter;
  if (combiner &&
      (scatter ? *combiner < Combiner::kAll : *combiner != Combiner::kReplace))
    return absl::OkStatus();
  // Such an operator has its own finding.
  const std::vector<Node>& body = op.callee(0).nodes;
  if (body.size() == 1 && body[0].kind == OpKind::kOpaque)
    return absl::OkStatus();
  return op.Fail(
      "subgraph %d must be one addition, multiplication, minimum or maximum, "
      "or %s",
      op.node().subgraphs[0],
      scatter ? "empty to replace elements" : "one logical AND or OR");
}

absl::Status InferScatter(OpContext& op) {
  const auto& indexing = op.attrs<WindowIndexing>();
  RETURN_IF_ERROR(CheckCombiner(op));
  RETURN_IF_ERROR(op.CheckSameType(2, 0));
  RETURN_IF_ERROR(SetOutputLike(op, 0, op.shape(0)));
  ASSIGN_OR_RETURN(const Dims needed, CheckIndexing(op));
  RETURN_IF_ERROR(ExpectShape(op, 2, needed, "a window for each index vector"));
  ASSIGN_OR_RETURN(const Dims updates, op.RankedShape(2));
  const List kept = OtherAxes(indexing.dropped_axes, op.shape(0).rank());
  for (size_t i = 0; i < kept.size(); ++i) {
    const Dim size = updates[indexing.window_axes[i]];
    const Dim extent = op.shape(0)[kept[i]];
    if (size.value_or(0) <= extent.value_or(INT64_MAX)) continue;
    return op.Fail("%s has windows of %s elements on axis %d, but %s has %s",
                   op.Name(2), size, kept[i], op.Name(0), extent);
  }
  return absl::OkStatus();
}

// With `dilation - 1` holes between neighbours.
Dim Dilated(Dim extent, int64_t dilation) {
  return dilation == 1 || extent.is(0) ? extent : (extent - 1) * dilation + 1;
}

absl::Status InferInteriorPad(OpContext& op) {
  const auto& amounts = op.attrs<InteriorPadAttributes>();
  RETURN_IF_ERROR(op.CheckSameType(1, 0));
  RETURN_IF_ERROR(op.CheckOneElement(1));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(0, 1, INT32_MAX));
  RETURN_IF_ERROR(
      CheckList(op, "low paddings", amounts.low, dims.size(), -INT32_MAX));
  RETURN_IF_ERROR(
      CheckList(op, "high paddings", amounts.high, dims.size(), -INT32_MAX));
  RETURN_IF_ERROR(
      CheckList(op, "interior paddings", amounts.interior, dims.size(), 0));
  for (size_t axis = 0; axis < dims.size(); ++axis)
    dims[axis] = Dilated(dims[axis], amounts.interior[axis] + 1) +
                 (amounts.low[axis] + amounts.high[axis]);
  return SetOutputLike(op, 0, dims);
}

absl::StatusOr<ReduceWindowAttributes> WindowOf(OpContext& op, size_t rank) {
  ReduceWindowAttributes lists = op.attrs<ReduceWindowAttributes>();
  int input = 2;
  for (const auto& [what, list] :
       {std::pair("window sizes", &lists.window),
        std::pair("strides", &lists.strides),
        std::pair("window dilations", &lists.window_dilations),
        std::pair("base dilations", &lists.input_dilations)}) {
    const bool operand = op.has_input(input);
    if (operand) {
      RETURN_IF_ERROR(op.CheckType(input, {DataType::kInt64}));
      if (!op.input(input).is_constant())
        return op.Fail("%s must be a constant", op.Name(input));
      ASSIGN_OR_RETURN(*list, op.Integers(input++));
    }
    if (operand || !list->empty())
      RETURN_IF_ERROR(CheckList(op, what, *list, rank, 1));
  }
  if (!lists.padding.empty())
    RETURN_IF_ERROR(
        CheckList(op, "paddings", lists.padding, 2 * rank, -INT32_MAX));
  return lists;
}

absl::Status InferReduceWindow(OpContext& op) {
  RETURN_IF_ERROR(CheckCombiner(op));
  RETURN_IF_ERROR(op.CheckSameType(1, 0));
  RETURN_IF_ERROR(op.CheckOneElement(1));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(0, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const ReduceWindowAttributes lists,
                   WindowOf(op, dims.size()));
  for (int i = 0; i < std::ssize(dims); ++i) {
    const ReduceWindowAttributes::Axis axis = lists.axis(i);
    const Dim padded =
        Dilated(dims[i], axis.input_dilation) + (axis.before + axis.after);
    if (padded.value_or(0) < 0)
      return op.Fail("the padding crops axis %d of %s to %s elements", i,
                     op.Name(0), padded);
    dims[i] = CeilDiv(padded - (Dilated(axis.window, axis.window_dilation) - 1),
                      axis.stride);
    if (dims[i].value_or(0) < 0) dims[i] = 0;
  }
  return op.SetOutput(0, op.type(0), dims);
}

constexpr OpDefinition kOps[] = {
    {OpKind::kWindowGather, InferGather},
    {OpKind::kWindowScatter, InferScatter},
    {OpKind::kInteriorPad, InferInteriorPad},
    {OpKind::kReduceWindow, InferReduceWindow},
};

}  // namespace

std::span<const OpDefinition> WindowOps() { return kOps; }

}  // namespace assay
