#ifndef ASSAY_VALIDATOR_BATCHING_FREE_AXES_H_
#define ASSAY_VALIDATOR_BATCHING_FREE_AXES_H_

#include "validator/ops/op_context.h"

namespace assay {

// An axis is free if an operator treats each index of it apart from the others,
// and all in the same way. `op` has been inferred, and its operands are ranked.

inline constexpr int kNotFree = -1;

// The axis of the first output that a free axis of an input becomes, or else
// kNotFree. Inputs whose axes become the same one are paired index by index.
int OutputAxisOf(OpContext& op, int input, int axis);

// What the first output's `axis` is in another output, or kNotFree.
int SameAxisIn(const OpContext& op, int output, int axis);

// The input whose elements decide the last extents of the output, one for each,
// or -1.
int ExtentsOperandOf(OpKind kind);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_BATCHING_FREE_AXES_H_
