#ifndef ASSAY_VALIDATOR_OPS_SCALE_OPERANDS_H_
#define ASSAY_VALIDATOR_OPS_SCALE_OPERANDS_H_

// Checks on the scales and zero points of linear_quantization.h.

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "validator/ir/node_view.h"
#include "validator/ops/op_context.h"

namespace assay {

// Scales are finite, and not negative unless they are those of blocks or of
// packed integers. For kernels, in the manner of data_checks.h. Passes 0, which
// is what a model computes for a request of zeros.
absl::Status CheckScaleValues(const NodeView& node, int input,
                              const std::byte* data, int64_t count);

enum class ScaleUse : uint8_t { kFactor, kDivisor };

// The same for a constant, under tensor/scale. That may hold 0 only for some
// channels of a factor, or for a bias, which is a warning.
absl::Status CheckConstantScales(OpContext& op, int input, ScaleUse use);

// Whether a scale or zero point may turn out to be a scalar or a vector of one.
bool MayBePerTensor(const Shape& shape);

// Under tensor/zero-point: one for each scale. Passes if either is absent.
absl::Status CheckZeroPointShape(const OpContext& op, int zero_point,
                                 int scale);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_SCALE_OPERANDS_H_
