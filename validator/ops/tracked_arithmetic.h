#ifndef ASSAY_VALIDATOR_OPS_TRACKED_ARITHMETIC_H_
#define ASSAY_VALIDATOR_OPS_TRACKED_ARITHMETIC_H_

// Carries the elements of small integer and bool tensors through arithmetic, so
// that computed shapes and conditions are known before a request runs.

#include <span>

#include "absl/functional/function_ref.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/attributes/reduction.h"
#include "validator/ops/op_context.h"

namespace assay {

// Unknown unless it is surely what the kernel computes from operands of `type`.
Dim Evaluate(UnaryFunction function, DataType type, Dim x);
Dim Evaluate(BinaryFunction function, DataType type, Dim a, Dim b);

// These two come after SetOutput().

// `evaluate` takes the element of each input that broadcasts to one of the
// output.
void TrackElementwise(OpContext& op,
                      absl::FunctionRef<Dim(std::span<const Dim>)> evaluate);
// `kept` is the first input's shape with 1 for each reduced axis.
void TrackReduction(OpContext& op, Reduction reduction, const Shape& kept);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_TRACKED_ARITHMETIC_H_
