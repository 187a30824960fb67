#include "validator/batching/whole_axes.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/status_macros.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/attributes/resample.h"
#include "validator/ir/strided_slice.h"

namespace assay {
namespace {

constexpr int kUnlisted = -1;

// Where `axes` has `axis`. An empty list stands for all axes in order.
int PlaceOf(int axis, std::span<const int64_t> axes, int rank) {
  if (axes.empty()) return axis;
  const auto found = std::ranges::find_if(axes, [&](int64_t listed) {
    return listed == axis || listed == axis - rank;
  });
  return found == axes.end() ? kUnlisted
                             : static_cast<int>(found - axes.begin());
}

absl::StatusOr<int> PlaceInOperand(OpContext& op, int axis, int operand) {
  if (!op.has_input(operand)) return axis;
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes, op.Integers(operand));
  return axes.empty() ? kUnlisted : PlaceOf(axis, axes, op.shape(0).rank());
}

// Unknown if the operand's contents are, or if it is shorter.
Dim ElementOf(OpContext& op, int operand, size_t index) {
  const Dims elements = op.SymbolicIntegers(operand).value_or(Dims());
  return index < elements.size() ? elements[index] : Dim();
}

absl::StatusOr<bool> PadLeavesWhole(OpContext& op, int axis) {
  enum Input : uint8_t { kAmounts = 1, kAxes = 3 };
  ASSIGN_OR_RETURN(const Dims amounts, op.SymbolicIntegers(kAmounts));
  if (!op.attrs<PadAttributes>().listed_by_side) {
    return ElementOf(op, kAmounts, size_t{2} * axis).is(0) &&
           ElementOf(op, kAmounts, size_t{2} * axis + 1).is(0);
  }
  ASSIGN_OR_RETURN(const int place, PlaceInOperand(op, axis, kAxes));
  return place == kUnlisted ||
         (ElementOf(op, kAmounts, place).is(0) &&
          ElementOf(op, kAmounts, amounts.size() / 2 + place).is(0));
}

// For these three, the caller's comparison of extents checks the end.

absl::StatusOr<bool> AxisSliceLeavesWhole(OpContext& op, int axis) {
  enum Input : uint8_t { kStarts = 1, kAxes = 3, kSteps };
  ASSIGN_OR_RETURN(const Dims starts, op.SymbolicIntegers(kStarts));
  ASSIGN_OR_RETURN(const int place, PlaceInOperand(op, axis, kAxes));
  if (place == kUnlisted || place >= std::ssize(starts)) return true;
  return starts[place].is(0) &&
         (!op.has_input(kSteps) || ElementOf(op, kSteps, place).is(1));
}

absl::StatusOr<bool> StridedSliceLeavesWhole(OpContext& op, int axis) {
  ASSIGN_OR_RETURN(const Dims begins, op.SymbolicIntegers(1));
  ASSIGN_OR_RETURN(const Dims ends, op.SymbolicIntegers(2));
  ASSIGN_OR_RETURN(const Dims strides, op.SymbolicIntegers(3));
  ASSIGN_OR_RETURN(
      const ResolvedSlice slice,
      ResolveStridedSlice(op.attrs<StridedSliceAttributes>(),
                          op.shape(0).dims(), begins, ends, strides));
  return slice.axes[axis].begin.is(0) && slice.axes[axis].step.is(1);
}

bool SliceLeavesWhole(OpContext& op, int axis) {
  return ElementOf(op, 1, axis).is(0);
}

absl::StatusOr<bool> ResampleLeavesWhole(OpContext& op, int axis) {
  const auto& attrs = op.attrs<ResampleAttributes>();
  const int place = PlaceOf(axis, attrs.axes, op.shape(0).rank());
  if (place == kUnlisted) return true;
  if (attrs.mapping == ResampleAttributes::kCrop) return false;
  if (op.has_input(resample::kSizes) &&
      !op.shape(resample::kSizes).ElementCount().is(0)) {
    return attrs.axes.empty() && attrs.fit == ResampleAttributes::kStretch;
  }
  if (!op.has_input(resample::kScales)) return false;
  ASSIGN_OR_RETURN(const std::vector<double> scales,
                   op.Numbers(resample::kScales));
  return place < std::ssize(scales) && scales[place] == 1;
}

}  // namespace

bool LeavesWhole(OpContext& op, int axis) {
  switch (op.kind()) {
    case OpKind::kPad:
      return PadLeavesWhole(op, axis).value_or(false);
    case OpKind::kAxisSlice:
      return AxisSliceLeavesWhole(op, axis).value_or(false);
    case OpKind::kStridedSlice:
      return StridedSliceLeavesWhole(op, axis).value_or(false);
    case OpKind::kSlice:
      return SliceLeavesWhole(op, axis);
    case OpKind::kResample:
      return ResampleLeavesWhole(op, axis).value_or(false);
    case OpKind::kTile:
      return ElementOf(op, 1, axis).is(1);
    default:
      return false;
  }
}

}  // namespace assay
