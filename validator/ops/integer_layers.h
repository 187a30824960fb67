#ifndef ASSAY_VALIDATOR_OPS_INTEGER_LAYERS_H_
#define ASSAY_VALIDATOR_OPS_INTEGER_LAYERS_H_

#include "absl/status/status.h"
#include "validator/ops/op_context.h"

namespace assay {

absl::Status InferIntegerConv(OpContext& op);
absl::Status InferIntegerMatMul(OpContext& op);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_INTEGER_LAYERS_H_
