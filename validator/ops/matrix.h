#ifndef ASSAY_VALIDATOR_OPS_MATRIX_H_
#define ASSAY_VALIDATOR_OPS_MATRIX_H_

#include "absl/status/statusor.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ops/op_context.h"

namespace assay {

// Checks the shapes of the product of input 0 by input `right`, sets the MACs,
// and gives the product's shape.
absl::StatusOr<Dims> ProductShape(OpContext& op,
                                  const MatMulAttributes& attributes,
                                  int right);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_MATRIX_H_
