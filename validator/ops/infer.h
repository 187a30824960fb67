#ifndef ASSAY_VALIDATOR_OPS_INFER_H_
#define ASSAY_VALIDATOR_OPS_INFER_H_

#include "absl/status/status.h"
#include "validator/ir/limits.h"
#include "validator/ops/op_context.h"

namespace assay {

// Checks one node that is not opaque, and infers its outputs. Returns OK, a
// fault, or OpContext::Postpone().
absl::Status InferNode(OpContext& op, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_INFER_H_
