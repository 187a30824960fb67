#ifndef ASSAY_VALIDATOR_OPS_VIEWS_H_
#define ASSAY_VALIDATOR_OPS_VIEWS_H_

// The operators that give their input's elements another shape.

#include "absl/status/status.h"
#include "validator/ops/op_context.h"

namespace assay {

absl::Status InferReshape(OpContext& op);
absl::Status InferSqueeze(OpContext& op);
absl::Status InferExpandDims(OpContext& op);
absl::Status InferFlatten(OpContext& op);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_VIEWS_H_
