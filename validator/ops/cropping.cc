// Operators that cut the margins off one tensor, add margins, or blank a part.

#include "validator/ir/attributes/cropping.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "validator/ir/attributes/movement.h"
#include "validator/ir/movement_geometry.h"
#include "validator/ops/copying.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

constexpr int kInput = 0;

// Sets all that is known of the output before any operand is read, and returns
// the input's extents.
absl::StatusOr<Dims> KeepRank(OpContext& op) {
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(kInput));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), Shape::OfRank(dims.size())));
  return dims;
}

constexpr int kStarts = 1;
constexpr int kEnds = 2;
constexpr int kSlicedAxes = 3;
constexpr int kSteps = 4;

absl::Status CheckSliceOperands(OpContext& op) {
  ASSIGN_OR_RETURN(const Dims length, op.ShapeOfRank(kStarts, 1));
  for (const int input : {kEnds, kSlicedAxes, kSteps}) {
    if (!op.has_input(input)) continue;
    RETURN_IF_ERROR(
        CheckShape(op, input, length, "one element for each start"));
  }
  if (!op.has_input(kSteps) || !op.shape(kSteps).is_static())
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const Dims steps, op.SymbolicIntegers(kSteps));
  const auto zero = std::ranges::find(steps, Dim(0));
  if (zero == steps.end()) return absl::OkStatus();
  return Fault(Rule::kStridedSlice,
               "element %d of %s is 0, but a step must not be",
               zero - steps.begin(), op.Name(kSteps));
}

absl::StatusOr<std::vector<int64_t>> SlicedAxes(OpContext& op, int64_t count,
                                                int rank) {
  if (op.has_input(kSlicedAxes)) return DistinctAxes(op, kSlicedAxes, rank);
  if (count <= rank) return FirstAxes(count);
  return op.Fail("%s has %d starts, but %s has rank %d", op.Name(kStarts),
                 count, op.Name(kInput), rank);
}

absl::Status InferAxisSlice(OpContext& op) {
  RETURN_IF_ERROR(CheckSliceOperands(op));
  ASSIGN_OR_RETURN(const Dims input, KeepRank(op));
  ASSIGN_OR_RETURN(const Dims starts, op.SymbolicIntegers(kStarts));
  ASSIGN_OR_RETURN(const Dims ends, op.SymbolicIntegers(kEnds));
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes,
                   SlicedAxes(op, starts.size(), input.size()));
  Dims steps(starts.size(), 1);
  if (op.has_input(kSteps)) {
    ASSIGN_OR_RETURN(steps, op.SymbolicIntegers(kSteps));
  }
  const ResolvedSlice slice =
      ResolveAxisSlice(input, axes, starts, ends, steps);
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), slice.output));
  RETURN_IF_ERROR(PostponeUnlessConstant(starts));
  RETURN_IF_ERROR(PostponeUnlessConstant(ends));
  RETURN_IF_ERROR(PostponeUnlessConstant(steps));
  if (CanTrack(op, kInput)) {
    TrackPositions(op, kInput,
                   slice.RegionOf(Shape(input).extents()).Positions());
  }
  return absl::OkStatus();
}

constexpr int kPaddings = 1;
constexpr int kValue = 2;
constexpr int kPaddedAxes = 3;

absl::Status CheckMirrorFits(const OpContext& op, PadMode mode,
                             const Dims& amounts) {
  for (size_t i = 0; i < amounts.size(); ++i) {
    const Dim extent = op.shape(kInput)[i / 2];
    const Dim most = mode == PadMode::kReflect ? extent - 1 : extent;
    if (amounts[i].value_or(0) >
        std::max<int64_t>(most.value_or(INT64_MAX), 0)) {
      return op.Fail(
          "axis %d of %s has extent %s, so this mode can mirror at most %s "
          "elements, not %s",
          i / 2, op.Name(kInput), extent, most, amounts[i]);
    }
  }
  return absl::OkStatus();
}

// The next two give the amounts before and after each axis in turn.

absl::StatusOr<Dims> AmountsByAxis(OpContext& op, PadMode mode, int rank) {
  constexpr TypeSet kAmountTypes =
      kIndexTypes | TypeSet{DataType::kInt8, DataType::kInt16};
  const bool mirrors = mode != PadMode::kConstant;
  ASSIGN_OR_RETURN(
      Dims amounts,
      AmountPairs(op, kPaddings, rank, mirrors ? kIndexTypes : kAmountTypes));
  if (mirrors) RETURN_IF_ERROR(CheckMirrorFits(op, mode, amounts));
  return amounts;
}

absl::StatusOr<Dims> AmountsBySide(OpContext& op, PadMode mode, int rank) {
  std::vector<int64_t> axes = FirstAxes(rank);
  if (op.has_input(kPaddedAxes)) {
    RETURN_IF_ERROR(op.ShapeOfRank(kPaddedAxes, 1).status());
    ASSIGN_OR_RETURN(axes, DistinctAxes(op, kPaddedAxes, rank));
  }
  RETURN_IF_ERROR(
      CheckShape(op, kPaddings, {2 * std::ssize(axes)},
                 "the amounts before each padded axis and then those after"));
  ASSIGN_OR_RETURN(const Dims by_side, op.SymbolicIntegers(kPaddings));
  Dims amounts = PairAmounts(rank, axes, by_side);
  if (mode == PadMode::kReflect) {
    if (absl::Status fault = CheckMirrorFits(op, mode, amounts); !fault.ok()) {
      op.Warn(
          WithHint(std::move(fault),
                   "Assay reflects repeatedly, but ONNX Runtime gives other "
                   "values. Pad in several steps."));
    }
  }
  return amounts;
}

absl::StatusOr<Dim> PaddedExtent(const OpContext& op, int axis, Dim before,
                                 Dim after) {
  const Dim extent = op.shape(kInput)[axis];
  const Dim padded = extent + (before + after);
  if (padded.value_or(0) < 0) {
    return op.Fail(
        "axis %d of %s has extent %s, too few for amounts of %s before and %s "
        "after",
        axis, op.Name(kInput), extent, before, after);
  }
  if (op.attrs<PadAttributes>().mode != PadMode::kConstant &&
      padded.value_or(0) > 0 && extent.is_constant() &&
      Uncropped(extent.value(), before.value_or(0), after.value_or(0))
          .count.is(0)) {
    return op.Fail(
        "axis %d of %s has extent %s, and amounts of %s before and %s after "
        "leave no element for this mode to repeat",
        axis, op.Name(kInput), extent, before, after);
  }
  return padded;
}

absl::Status InferPad(OpContext& op) {
  const auto [mode, listed_by_side] = op.attrs<PadAttributes>();
  if (mode == PadMode::kConstant) {
    RETURN_IF_ERROR(CheckCopies(op, kInput));
    if (op.has_input(kValue)) RETURN_IF_ERROR(CheckFillValue(op, kValue));
  } else {
    RETURN_IF_ERROR(CheckCopiesStrictly(op, kInput));
  }
  ASSIGN_OR_RETURN(Dims dims, KeepRank(op));
  const int rank = static_cast<int>(dims.size());
  ASSIGN_OR_RETURN(const Dims amounts, listed_by_side
                                           ? AmountsBySide(op, mode, rank)
                                           : AmountsByAxis(op, mode, rank));
  for (int axis = 0; axis < rank; ++axis) {
    ASSIGN_OR_RETURN(dims[axis], PaddedExtent(op, axis, amounts[2 * axis],
                                              amounts[2 * axis + 1]));
  }
  ForgetNegativeSymbols(dims);
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), std::move(dims)));
  return PostponeUnlessConstant(amounts);
}

absl::Status InferCropOrPad(OpContext& op) {
  constexpr int kExtents = 1;
  ASSIGN_OR_RETURN(Dims dims, KeepRank(op));
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes,
                   DistinctAxes(op, "attribute \"axes\"",
                                op.attrs<CropOrPadAttributes>().axes.value_or(
                                    FirstAxes(dims.size())),
                                dims.size()));
  ASSIGN_OR_RETURN(const Dims extents, AxisVector(op, kExtents, axes.size()));
  RETURN_IF_ERROR(CheckAtLeast(op, kExtents, extents, 0));
  for (size_t i = 0; i < axes.size(); ++i) dims[axes[i]] = extents[i];
  ForgetNegativeSymbols(dims);
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), std::move(dims)));
  return PostponeUnlessConstant(extents);
}

absl::Status InferTriangle(OpContext& op) {
  constexpr int kDiagonal = 1;
  RETURN_IF_ERROR(op.SetOutput(0, op.type(kInput), op.shape(kInput)));
  if (op.has_input(kDiagonal)) {
    RETURN_IF_ERROR(op.CheckOneElement(kDiagonal));
    RETURN_IF_ERROR(op.ShapeOfRank(kDiagonal, 0, 1).status());
  }
  return op.ShapeOfRank(kInput, 2, INT32_MAX).status();
}

absl::Status InferEye(OpContext& op) {
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 2));
  return op.SetOutput(0, op.output().dtype, std::move(dims));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kAxisSlice, InferAxisSlice},
    {OpKind::kPad, InferPad},
    {OpKind::kCropOrPad, InferCropOrPad},
    {OpKind::kTriangle, InferTriangle},
    {OpKind::kEye, InferEye},
};

}  // namespace

std::span<const OpDefinition> CroppingOps() { return kOps; }

}  // namespace assay
