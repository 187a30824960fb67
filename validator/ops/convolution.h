#ifndef ASSAY_VALIDATOR_OPS_CONVOLUTION_H_
#define ASSAY_VALIDATOR_OPS_CONVOLUTION_H_

#include "absl/status/statusor.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ops/op_context.h"

namespace assay {

// Checks the shapes of a convolution of input 0 by input `filter`, sets the
// MACs, and gives the output's shape. `attributes` state the groups. For the
// bias, see CheckBiasLength().
absl::StatusOr<Dims> ConvolvedShape(OpContext& op,
                                    const ConvAttributes& attributes,
                                    int filter);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_CONVOLUTION_H_
