// Operators that cut tensors apart or join them.

#include <algorithm>
#include <utility>

#include "validator/ir/attributes/movement.h"
#include "validator/ir/region.h"
#include "validator/ir/strided_slice.h"
#include "validator/ops/common.h"
#include "validator/ops/copying.h"
#include "validator/ops/families.h"
#include "validator/ops/scale_checks.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

constexpr int kInput = 0;

// The output's elements from those of parts that are joined at `axis`.
void TrackJoin(OpContext& op, const Dims& output, int axis) {
  if (Product(output).value_or(INT64_MAX) > kMaxTrackedElements) return;
  std::vector<Dims> parts;
  for (int i = 0; i < op.input_count(); ++i) {
    std::optional<Dims> part = ElementsOrUnknowns(op, i);
    if (!part) return;
    parts.push_back(*std::move(part));
  }
  if (Product(output).is(0)) return;
  const int64_t rows = Product(std::span(output).first(axis)).value();
  Dims elements;
  for (int64_t row = 0; row < rows; ++row) {
    for (const Dims& part : parts) {
      const int64_t length = std::ssize(part) / rows;
      elements.insert(elements.end(), part.begin() + row * length,
                      part.begin() + (row + 1) * length);
    }
  }
  op.SetOutputElements(0, std::move(elements));
}

// The first part whose rank is known. Postpones if there is none.
absl::StatusOr<int> FirstRankedPart(const OpContext& op) {
  for (int i = 0; i < op.input_count(); ++i) {
    if (op.shape(i).has_rank()) return i;
  }
  return OpContext::Postpone();
}

// The extents that all parts share. Axis `free_axis`, if there is such an axis,
// may differ, and has their sum.
absl::StatusOr<Dims> MergeParts(const OpContext& op, int first, int free_axis) {
  Dims merged = op.shape(first).dims();
  const int rank = op.shape(first).rank();
  if (free_axis < rank) merged[free_axis] = Dim();
  Dim sum = 0;
  for (int i = 0; i < op.input_count(); ++i) {
    const Shape part =
        op.shape(i).has_rank() ? op.shape(i) : Shape::OfRank(rank);
    if (ProvablyDiffer(part, merged)) {
      return op.Fail(
          "%s has shape %s but must have shape %s to be joined with %s, of "
          "shape %s",
          op.Name(i), part, Shape(merged), op.Name(first), op.shape(first));
    }
    for (int axis = 0; axis < rank; ++axis) {
      if (axis == free_axis) {
        sum = sum + part[axis];
      } else {
        merged[axis] = Merge(merged[axis], part[axis]);
      }
    }
  }
  if (free_axis < rank) merged[free_axis] = sum;
  return merged;
}

absl::Status CheckPartTypes(const OpContext& op) {
  for (int i = 1; i < op.input_count(); ++i) {
    RETURN_IF_ERROR(op.CheckSameType(i, 0));
  }
  return op.CheckOutputType(0, {op.type(0)});
}

absl::Status StackParts(OpContext& op) {
  ASSIGN_OR_RETURN(const int first, FirstRankedPart(op));
  const int rank = op.shape(first).rank();
  ASSIGN_OR_RETURN(const int axis,
                   op.Axis(op.attrs<AxisAttributes>().axis, rank + 1));
  ASSIGN_OR_RETURN(Dims output, MergeParts(op, first, /*free_axis=*/rank));
  output.insert(output.begin() + axis, op.input_count());
  RETURN_IF_ERROR(op.SetOutput(0, op.type(0), output));
  TrackJoin(op, output, axis);
  return absl::OkStatus();
}

absl::Status InferStack(OpContext& op) {
  RETURN_IF_ERROR(CheckPartTypes(op));
  for (int i = 0; i < op.input_count(); ++i) {
    RETURN_IF_ERROR(CheckIdenticalQuantization(op, i));
  }
  return StackParts(op);
}

absl::Status CheckConcatQuantization(OpContext& op, int part) {
  if (op.type(part) == DataType::kInt8) {
    return CheckIdenticalQuantization(op, part);
  }
  if (op.type(part) != DataType::kUint8) return CheckSameQuantization(op, part);
  const Quantization& from = op.input(part).quantization;
  const Quantization& to = op.output().quantization;
  if (from.scale() == to.scale() && from.zero_point() == to.zero_point()) {
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(CheckQuantizedInput(op, part));
  return CheckQuantizedOutput(op);
}

// TFLite joins scalars only while it folds constants, and the integers that
// follow from shapes.
absl::Status ConcatScalars(OpContext& op) {
  RETURN_IF_ERROR(op.Axis(op.attrs<AxisAttributes>().axis, 1).status());
  for (int i = 0; i < op.input_count(); ++i) {
    if (!op.input(i).is_constant() && !kIndexTypes.contains(op.type(i))) {
      RETURN_IF_ERROR(op.ShapeOfRank(i, 1, INT32_MAX).status());
    }
  }
  return StackParts(op);
}

absl::Status InferConcat(OpContext& op) {
  RETURN_IF_ERROR(CheckPartTypes(op));
  RETURN_IF_ERROR(CheckInt16IsSymmetric(op));
  for (int i = 0; i < op.input_count(); ++i) {
    RETURN_IF_ERROR(CheckConcatQuantization(op, i));
  }
  ASSIGN_OR_RETURN(const int first, FirstRankedPart(op));
  const int rank = op.shape(first).rank();
  if (rank == 0 && !op.typed_by_schema()) return ConcatScalars(op);
  ASSIGN_OR_RETURN(const int axis,
                   op.Axis(op.attrs<AxisAttributes>().axis, rank));
  ASSIGN_OR_RETURN(const Dims output, MergeParts(op, first, axis));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(0), output));
  TrackJoin(op, output, axis);
  return absl::OkStatus();
}

// Gives `output` the elements of `count` indices of `axis`, from `begin` on.
void TrackPart(OpContext& op, int output, int axis, Dim begin, Dim count) {
  if (!begin.is_constant() || !CanTrack(op, kInput, output)) return;
  const Region part = Region::Whole(op.shape(kInput).extents())
                          .Sliced(axis, begin.value(), count.value());
  TrackPositions(op, kInput, part.Positions(), output);
}

absl::StatusOr<Dims> EqualSizes(const OpContext& op, int axis) {
  const Dim extent = op.shape(kInput)[axis];
  if (extent.value_or(0) % op.output_count() != 0) {
    return op.Fail(
        "axis %d of %s has extent %s, which %d equal parts cannot share", axis,
        op.Name(kInput), extent, op.output_count());
  }
  return Dims(op.output_count(), FloorDiv(extent, op.output_count()));
}

absl::StatusOr<Dims> UnevenSizes(const OpContext& op, int axis) {
  const Dim extent = op.shape(kInput)[axis];
  Dims sizes(op.output_count(), CeilDiv(extent, op.output_count()));
  const Dim taken = sizes[0] * (op.output_count() - 1);
  if ((extent - taken).value_or(0) < 0) {
    return op.Fail(
        "axis %d of %s has extent %s, but the parts before the last of %d take "
        "%s each",
        axis, op.Name(kInput), extent, op.output_count(), sizes[0]);
  }
  sizes.back() = extent - taken;
  return sizes;
}

absl::StatusOr<Dims> GivenSizes(OpContext& op, int axis) {
  constexpr int kSizes = 2;
  RETURN_IF_ERROR(
      CheckShape(op, kSizes, {op.output_count()}, "one size for each output"));
  ASSIGN_OR_RETURN(Dims sizes, IntegerVector(op, kSizes));
  RETURN_IF_ERROR(CheckAtLeast(op, kSizes, sizes,
                               op.attrs<SplitAttributes>().open_size ? -1 : 0));
  ForgetNegativeSymbols(sizes);
  const int64_t open_sizes = std::ranges::count(sizes, Dim(-1));
  if (open_sizes > 1) {
    return op.Fail("%s holds -1 for %d sizes, but only one may be left open",
                   op.Name(kSizes), open_sizes);
  }
  // Any size that is not known yet may be the -1.
  if (std::ranges::any_of(sizes, &Dim::is_unknown)) {
    std::ranges::replace(sizes, Dim(-1), Dim());
    return sizes;
  }
  Dim sum = 0;
  for (const Dim& size : sizes) sum = size.is(-1) ? sum : sum + size;
  const Dim extent = op.shape(kInput)[axis];
  if (open_sizes == 0 ? ProvablyDiffer(sum, extent)
                      : (extent - sum).value_or(0) < 0) {
    return op.Fail(
        "the sizes in %s add up to %s, but axis %d of %s has extent %s",
        op.Name(kSizes), sum, axis, op.Name(kInput), extent);
  }
  std::ranges::replace(sizes, Dim(-1), extent - sum);
  return sizes;
}

absl::StatusOr<Dims> PartSizes(OpContext& op, int axis) {
  if (op.has_input(2)) return GivenSizes(op, axis);
  return op.attrs<SplitAttributes>().uneven ? UnevenSizes(op, axis)
                                            : EqualSizes(op, axis);
}

absl::Status InferSplit(OpContext& op) {
  constexpr int kAxis = 1;
  RETURN_IF_ERROR(op.CheckType(kAxis, kIndexTypes));
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 1, INT32_MAX));
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(
        op.SetOutput(i, op.type(kInput), Shape::OfRank(dims.size())));
  }
  ASSIGN_OR_RETURN(const int64_t given, op.Integer(kAxis));
  ASSIGN_OR_RETURN(const int axis, op.Axis(given, dims.size()));
  ASSIGN_OR_RETURN(const Dims sizes, PartSizes(op, axis));
  const bool checked = Shape(sizes).is_static();
  Dim begin = 0;
  for (int i = 0; i < op.output_count(); ++i) {
    dims[axis] = sizes[i];
    RETURN_IF_ERROR(op.SetOutput(i, op.type(kInput), dims));
    if (checked) TrackPart(op, i, axis, begin, sizes[i]);
    begin = begin + sizes[i];
  }
  return PostponeUnlessConstant(sizes);
}

absl::Status InferUnstack(OpContext& op) {
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(op.CheckOutputType(i, {op.type(kInput)}));
    RETURN_IF_ERROR(CheckIdenticalQuantization(op, kInput, i));
  }
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const int axis,
                   op.Axis(op.attrs<AxisAttributes>().axis, dims.size()));
  if (ProvablyDiffer(dims[axis], op.output_count())) {
    return op.Fail("axis %d of %s has extent %s, but there are %d outputs",
                   axis, op.Name(kInput), dims[axis], op.output_count());
  }
  dims.erase(dims.begin() + axis);
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(op.SetOutput(i, op.type(kInput), dims));
    TrackPart(op, i, axis, i, 1);
  }
  return absl::OkStatus();
}

absl::Status InferSlice(OpContext& op) {
  constexpr int kBegins = 1;
  constexpr int kSizes = 2;
  RETURN_IF_ERROR(op.CheckSameType(kSizes, kBegins));
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kInput));
  ASSIGN_OR_RETURN(const Dims begins, AxisVector(op, kBegins, input.size()));
  ASSIGN_OR_RETURN(Dims sizes, AxisVector(op, kSizes, input.size()));
  RETURN_IF_ERROR(CheckAtLeast(op, kBegins, begins, 0));
  RETURN_IF_ERROR(CheckAtLeast(op, kSizes, sizes, -1));
  for (size_t axis = 0; axis < input.size(); ++axis) {
    const Dim least_end = Dim(begins[axis].value_or(0)) +
                          std::max<int64_t>(sizes[axis].value_or(0), 0);
    if (least_end.value() > input[axis].value_or(INT64_MAX)) {
      return op.Fail(
          "axis %d of %s has extent %s, too few for a slice that begins at %s "
          "and has size %s",
          axis, op.Name(kInput), input[axis], begins[axis], sizes[axis]);
    }
    if (sizes[axis].is(-1)) sizes[axis] = input[axis] - begins[axis];
  }
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), sizes));
  RETURN_IF_ERROR(PostponeUnlessConstant(begins));
  if (CanTrack(op, kInput)) {
    const Region box =
        Region::Box(Shape(input).extents(), Shape(begins).extents(),
                    Shape(sizes).extents());
    TrackPositions(op, kInput, box.Positions());
  }
  return PostponeUnlessConstant(sizes);
}

absl::Status InferStridedSlice(OpContext& op) {
  constexpr int kBegins = 1;
  constexpr int kEnds = 2;
  constexpr int kStrides = 3;
  constexpr TypeSet kInt32 = {DataType::kInt32};
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  ASSIGN_OR_RETURN(const Dims begins, IntegerVector(op, kBegins, kInt32));
  for (const int input : {kEnds, kStrides}) {
    RETURN_IF_ERROR(CheckShape(op, input, {std::ssize(begins)},
                               "one element for each begin"));
  }
  ASSIGN_OR_RETURN(const Dims ends, IntegerVector(op, kEnds, kInt32));
  ASSIGN_OR_RETURN(const Dims strides, IntegerVector(op, kStrides, kInt32));
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kInput));
  const absl::StatusOr<ResolvedSlice> slice = ResolveStridedSlice(
      op.attrs<StridedSliceAttributes>(), input, begins, ends, strides);
  if (!slice.ok()) {
    return op.Fail("%s has shape %s and cannot be sliced: %s", op.Name(kInput),
                   op.shape(kInput), slice.status().message());
  }
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), slice->output));
  for (const Dims* values : {&begins, &ends, &strides}) {
    RETURN_IF_ERROR(PostponeUnlessConstant(*values));
  }
  if (CanTrack(op, kInput)) {
    TrackPositions(op, kInput,
                   slice->RegionOf(op.shape(kInput).extents()).Positions());
  }
  return absl::OkStatus();
}

absl::Status InferUpdateSlice(OpContext& op) {
  constexpr int kUpdate = 1;
  constexpr int kBegins = 2;
  RETURN_IF_ERROR(op.CheckSameType(kUpdate, kInput));
  RETURN_IF_ERROR(op.CheckType(kBegins, kIndexTypes));
  RETURN_IF_ERROR(SetOutputLike(op, kInput, op.shape(kInput)));
  RETURN_IF_ERROR(CheckSameQuantization(op, kUpdate));
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kInput));
  ASSIGN_OR_RETURN(const Dims update, op.ShapeOfRank(kUpdate, input.size()));
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (update[axis].value_or(0) > input[axis].value_or(INT64_MAX)) {
      return op.Fail("%s has shape %s, which does not fit into %s, of shape %s",
                     op.Name(kUpdate), op.shape(kUpdate), op.Name(kInput),
                     op.shape(kInput));
    }
  }
  return CheckShape(op, kBegins, {std::ssize(input)},
                    "one element for each axis");
}

constexpr OpDefinition kOps[] = {
    {OpKind::kConcat, InferConcat},
    {OpKind::kStack, InferStack},
    {OpKind::kSplit, InferSplit},
    {OpKind::kUnstack, InferUnstack},
    {OpKind::kSlice, InferSlice},
    {OpKind::kStridedSlice, InferStridedSlice},
    {OpKind::kUpdateSlice, InferUpdateSlice},
};

}  // namespace

std::span<const OpDefinition> SlicingOps() { return kOps; }

}  // namespace assay
