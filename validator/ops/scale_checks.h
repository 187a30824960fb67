#ifndef ASSAY_VALIDATOR_OPS_SCALE_CHECKS_H_
#define ASSAY_VALIDATOR_OPS_SCALE_CHECKS_H_

#include "absl/status/status.h"
#include "validator/ops/op_context.h"

namespace assay {

// Requires one scale of each of the first `inputs` inputs, and of the output
// unless that is bool.
absl::Status CheckOperandScales(const OpContext& op, int inputs);

// Requires a zero point of 0 of each int16 operand, under tensor/zero-point.
absl::Status CheckInt16IsSymmetric(const OpContext& op);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_SCALE_CHECKS_H_
