#include "validator/ops/shape_operands.h"

#include <algorithm>

#include "validator/ir/elements.h"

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

absl::Status CheckConstantIndices(const OpContext& op, int input,
                                  std::span<const Dim> bounds) {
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
    if (index.is_constant() &&
        (index.value() < 0 || index.value() >= bound.value_or(INT64_MAX))) {
      return op.Fail("element %d of %s is %s but must be in [0, %s)", i,
                     op.Name(input), index, bound);
    }
  }
  return absl::OkStatus();
}

absl::Status PostponeUnlessConstant(std::span<const Dim> values) {
  return std::ranges::all_of(values, &Dim::is_constant) ? absl::OkStatus()
                                                        : OpContext::Postpone();
}

}  // namespace assay
