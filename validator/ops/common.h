#ifndef ASSAY_VALIDATOR_OPS_COMMON_H_
#define ASSAY_VALIDATOR_OPS_COMMON_H_

#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "validator/ops/op_context.h"

namespace assay {

// The shape that `a` and `b` broadcast to, or nothing if they provably cannot.
std::optional<Dims> Broadcast(std::span<const Dim> a, std::span<const Dim> b);

// That of the given inputs, under op/broadcast. Of unknown rank if one of them
// is.
absl::StatusOr<Shape> BroadcastInputs(const OpContext& op,
                                      std::span<const int> inputs);

// Requires exactly one scale, under tensor/scale or tensor/per-channel, of an
// operand that is computed with as a quantized number.
absl::Status CheckQuantizedInput(const OpContext& op, int input);
absl::Status CheckQuantizedOutput(const OpContext& op, int output = 0);

// For an operator that copies stored values: op/same-quant.
absl::Status CheckSameQuantization(OpContext& op, int input, int output = 0);

// Sets `output` to `shape`, with the type and the quantization of `input`.
absl::Status SetOutputLike(OpContext& op, int input, Shape shape,
                           int output = 0);

// The shape that the file claims for a result that cannot be inferred, less
// what converters write when they do not know: no axes at all, and extents
// of 1.
Shape TrustedShape(const Tensor& tensor);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_COMMON_H_
