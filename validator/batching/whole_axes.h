#ifndef ASSAY_VALIDATOR_BATCHING_WHOLE_AXES_H_
#define ASSAY_VALIDATOR_BATCHING_WHOLE_AXES_H_

#include "validator/ops/op_context.h"

namespace assay {

// Whether an operator that slices, pads, repeats or resamples its first input
// provably leaves `axis` as it is. Equal extents do not show that: a slice may
// reverse an axis, and a pad may shift it.
bool LeavesWhole(OpContext& op, int axis);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_BATCHING_WHOLE_AXES_H_
