#ifndef ASSAY_VALIDATOR_OPS_ELEMENTWISE_H_
#define ASSAY_VALIDATOR_OPS_ELEMENTWISE_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "validator/ops/op_context.h"

namespace assay {

absl::Status InferUnary(OpContext& op);
absl::Status InferBinary(OpContext& op);

// The one shape that the inputs from `first` on must share.
absl::StatusOr<Shape> SharedShape(const OpContext& op, int first);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_ELEMENTWISE_H_
