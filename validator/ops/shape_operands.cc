#include "validator/ops/shape_operands.h"

#include <algorithm>
#include <string>
#include <utility>

#include "validator/ir/elements.h"
#include "validator/ir/movement_geometry.h"

namespace assay {
namespace {

absl::StatusOr<Dims> IntegersOfShape(OpContext& op, int input, TypeSet types,
                                     const Shape& needed, const char* reason) {
  RETURN_IF_ERROR(op.CheckType(input, types));
  RETURN_IF_ERROR(CheckShape(op, input, needed, reason));
  if (!op.shape(input).is_static()) return Dims(needed.ElementCount().value());
  return op.SymbolicIntegers(input);
}

}  // namespace

absl::Status CheckShape(const OpContext& op, int input, const Shape& needed,
                        const char* reason) {
  if (!ProvablyDiffer(op.shape(input), needed)) return absl::OkStatus();
  return op.Fail("%s has shape %s but must have shape %s, %s", op.Name(input),
                 op.shape(input), needed, reason);
}

absl::StatusOr<Dims> IntegerVector(OpContext& op, int input, TypeSet types) {
  RETURN_IF_ERROR(op.CheckType(input, types));
  RETURN_IF_ERROR(op.ShapeOfRank(input, 1).status());
  return op.SymbolicIntegers(input);
}

absl::StatusOr<Dims> AxisVector(OpContext& op, int input, int rank,
                                TypeSet types) {
  return IntegersOfShape(op, input, types, {rank},
                         "one element for each axis that it applies to");
}

absl::StatusOr<Dims> ExtentVector(OpContext& op, int input, TypeSet types) {
  ASSIGN_OR_RETURN(Dims extents, IntegerVector(op, input, types));
  RETURN_IF_ERROR(CheckAtLeast(op, input, extents, 0));
  ForgetNegativeSymbols(extents);
  return extents;
}

absl::StatusOr<Dims> AmountPairs(OpContext& op, int input, int rank,
                                 TypeSet types) {
  ASSIGN_OR_RETURN(
      Dims amounts,
      IntegersOfShape(
          op, input, types, {rank, 2},
          "the amounts before and after each axis that it applies to"));
  RETURN_IF_ERROR(CheckAtLeast(op, input, amounts, 0));
  return amounts;
}

void ForgetNegativeSymbols(Dims& extents) {
  for (Dim& extent : extents) {
    if (!extent.symbols().empty() && CoefficientOf(extent) < 0) extent = Dim();
  }
}

absl::Status CheckAtLeast(const OpContext& op, int input,
                          std::span<const Dim> values, int64_t least) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].value_or(least) < least) {
      return op.Fail("element %d of %s is %s but must be at least %d", i,
                     op.Name(input), values[i], least);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<int64_t>> DistinctAxes(const OpContext& op,
                                                  std::string_view list,
                                                  std::vector<int64_t> axes,
                                                  int rank, Rule range_rule) {
  std::vector<bool> seen(rank);
  for (int64_t& axis : axes) {
    if (axis < -rank || axis >= rank) {
      return Fault(range_rule, "%s lists axis %d, but %s has rank %d", list,
                   axis, op.Name(0), rank);
    }
    if (axis < 0) axis += rank;
    if (seen[axis]) return op.Fail("%s lists axis %d twice", list, axis);
    seen[axis] = true;
  }
  return axes;
}

absl::StatusOr<std::vector<int64_t>> DistinctAxes(OpContext& op, int input,
                                                  int rank, Rule range_rule) {
  ASSIGN_OR_RETURN(std::vector<int64_t> axes, op.Integers(input));
  return DistinctAxes(op, op.Name(input), std::move(axes), rank, range_rule);
}

absl::Status CheckConstantIndices(const OpContext& op, int input,
                                  std::span<const Dim> bounds,
                                  bool negative_indices) {
  const std::byte* constant = op.Constant(input);
  const Dims tracked = op.TrackedElements(input).value_or(Dims());
  const int64_t count = constant != nullptr
                            ? op.shape(input).ElementCount().value()
                            : std::ssize(tracked);
  for (int64_t i = 0; i < count; ++i) {
    const Dim index = constant != nullptr
                          ? Dim(LoadInteger(op.type(input), constant, i))
                          : tracked[i];
    const Dim bound = bounds[i % bounds.size()];
    const Dim least = negative_indices ? bound * -1 : Dim(0);
    if (index.is_constant() && (index.value() < least.value_or(INT64_MIN) ||
                                index.value() >= bound.value_or(INT64_MAX))) {
      return op.Fail("element %d of %s is %s but must be in [%s, %s)", i,
                     op.Name(input), index, least, bound);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Dims> IndexedSlices(const OpContext& op, int input,
                                   std::span<const Dim> whole,
                                   bool negative_indices) {
  ASSIGN_OR_RETURN(Dims slices, op.ShapeOfRank(input, 1, INT32_MAX));
  if (!slices.back().is_constant()) return OpContext::Postpone();
  const int64_t depth = slices.back().value();
  if (depth > std::ssize(whole)) {
    return op.Fail(
        "the rows of %s have %d indices, but there are only %d axes to index",
        op.Name(input), depth, whole.size());
  }
  RETURN_IF_ERROR(
      CheckConstantIndices(op, input, whole.first(depth), negative_indices));
  slices.pop_back();
  slices.insert(slices.end(), whole.begin() + depth, whole.end());
  return slices;
}

absl::Status PostponeUnlessConstant(std::span<const Dim> values) {
  return std::ranges::all_of(values, &Dim::is_constant) ? absl::OkStatus()
                                                        : OpContext::Postpone();
}

}  // namespace assay
