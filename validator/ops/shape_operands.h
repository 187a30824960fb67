#ifndef ASSAY_VALIDATOR_OPS_SHAPE_OPERANDS_H_
#define ASSAY_VALIDATOR_OPS_SHAPE_OPERANDS_H_

// Readers of the operands that hold extents, positions or amounts. Elements may
// be symbolic or unknown.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "validator/ops/op_context.h"

namespace assay {

// Fails unless the input can have the `needed` shape. `reason` completes "must
// have shape [2]", as in "one element for each axis".
absl::Status CheckShape(const OpContext& op, int input, const Shape& needed,
                        const char* reason);

// A vector of any length.
absl::StatusOr<Dims> IntegerVector(OpContext& op, int input,
                                   TypeSet types = kIndexTypes);
// A vector with one element for each of `rank` axes.
absl::StatusOr<Dims> AxisVector(OpContext& op, int input, int rank,
                                TypeSet types = kIndexTypes);
// A vector that is a result's shape.
absl::StatusOr<Dims> ExtentVector(OpContext& op, int input,
                                  TypeSet types = kIndexTypes);
// The amounts before and after each of `rank` axes, from a [rank, 2] matrix.
absl::StatusOr<Dims> AmountPairs(OpContext& op, int input, int rank,
                                 TypeSet types = kIndexTypes);

// Makes each of `extents` unknown that is a symbol times a negative number,
// which no tensor's extent is.
void ForgetNegativeSymbols(Dims& extents);

// Of the `values` that were read from `input`.
absl::Status CheckAtLeast(const OpContext& op, int input,
                          std::span<const Dim> values, int64_t least);

// The axes of the first input, whose rank is `rank`, that `list` names, counted
// from the front. One that the input lacks is a fault under `range_rule`.
absl::StatusOr<std::vector<int64_t>> DistinctAxes(
    const OpContext& op, std::string_view list, std::vector<int64_t> axes,
    int rank, Rule range_rule = Rule::kAxis);
// The same, of an operand.
absl::StatusOr<std::vector<int64_t>> DistinctAxes(
    OpContext& op, int input, int rank, Rule range_rule = Rule::kAxis);

// If the input is a constant, or follows from constants, its element i is in
// [0, bound), or with `negative_indices` in [-bound, bound), where the bound is
// bounds[i % bounds.size()]. Kernels check any other input.
absl::Status CheckConstantIndices(const OpContext& op, int input,
                                  std::span<const Dim> bounds,
                                  bool negative_indices = false);

// The shape of the slices of `whole` that the rows of `input` name, stacked as
// those rows are.
absl::StatusOr<Dims> IndexedSlices(const OpContext& op, int input,
                                   std::span<const Dim> whole,
                                   bool negative_indices = false);

// Ends a function that could not check every value, so that it runs again once
// they are known, even if it knew its outputs without them.
absl::Status PostponeUnlessConstant(std::span<const Dim> values);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_SHAPE_OPERANDS_H_
