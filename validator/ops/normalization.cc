#include "validator/ir/attributes/normalization.h"

#include <cmath>
#include <utility>

#include "validator/ops/common.h"
#include "validator/ops/families.h"
#include "validator/ops/scale_checks.h"

namespace assay {
namespace {

using enum DataType;

// The kernel writes steps of 1 / `steps` from `zero_point`, whatever the output
// says.
absl::Status CheckFixedOutput(const OpContext& op, int steps,
                              int64_t zero_point, float tolerance = 0) {
  const Quantization& found = op.output().quantization;
  if (found.scales.size() == 1 && found.zero_point() == zero_point &&
      std::abs(found.scale() * steps - 1) <= tolerance) {
    return absl::OkStatus();
  }
  return op.Fail("%s has %s, but must have scale 1/%d and zero point %d",
                 op.OutputName(), found.ToString(), steps, zero_point);
}

// For an operator that works on each row along the last axis.
absl::Status SetOutputOfRows(OpContext& op, DataType type) {
  RETURN_IF_ERROR(op.ShapeOfRank(0, 1, INT32_MAX).status());
  return op.SetOutput(0, type, op.shape(0));
}

absl::Status CheckQuantizedSoftmax(const OpContext& op) {
  constexpr float kTolerance = 1e-3F;
  const DataType type = op.type(0);
  RETURN_IF_ERROR(op.CheckOutputType(0, {type, kInt16}));
  RETURN_IF_ERROR(CheckQuantizedInput(op, 0));
  if (type != kInt16) {
    return op.output().dtype == kInt16
               ? CheckQuantizedOutput(op)
               : CheckFixedOutput(op, 256, RangeOf(type).min, kTolerance);
  }
  RETURN_IF_ERROR(CheckInt16IsSymmetric(op));
  return CheckFixedOutput(op, 32768, 0, kTolerance);
}

absl::Status InferSoftmax(OpContext& op) {
  RETURN_IF_ERROR(
      op.CheckType(0, kQuantizedTypes | TypeSet{kFloat16, kFloat32}));
  const bool quantized = kQuantizedTypes.contains(op.type(0));
  const float beta = op.attrs<SoftmaxAttributes>().beta;
  if (!std::isfinite(beta) || beta <= 0) {
    absl::Status fault =
        op.Fail("beta is %g but must be finite and above 0", beta);
    if (quantized || !std::isfinite(beta)) return fault;
    op.Warn(std::move(fault));
  }
  if (quantized) RETURN_IF_ERROR(CheckQuantizedSoftmax(op));
  return SetOutputOfRows(op, quantized ? op.output().dtype : op.type(0));
}

// For an operator that keeps the type, and whose 8-bit output has a fixed
// quantization. `int8_zero_point` is 128 higher for uint8.
absl::Status InferFixedRange(OpContext& op, int steps, int int8_zero_point) {
  const DataType type = op.type(0);
  RETURN_IF_ERROR(op.CheckType(0, kEightBitTypes | TypeSet{kFloat32}));
  RETURN_IF_ERROR(op.CheckOutputType(0, {type}));
  if (type != kFloat32) {
    RETURN_IF_ERROR(CheckQuantizedInput(op, 0));
    RETURN_IF_ERROR(CheckFixedOutput(
        op, steps, int8_zero_point + (type == kUint8 ? 128 : 0)));
  }
  return SetOutputOfRows(op, type);
}

absl::Status InferLogSoftmax(OpContext& op) {
  return InferFixedRange(op, /*steps=*/16, /*int8_zero_point=*/127);
}

absl::Status InferL2Norm(OpContext& op) {
  return InferFixedRange(op, /*steps=*/128, /*int8_zero_point=*/0);
}

absl::Status InferLocalResponseNorm(OpContext& op) {
  const auto& [radius, bias, alpha, beta] =
      op.attrs<LocalResponseNormAttributes>();
  RETURN_IF_ERROR(op.CheckType(0, {kFloat32}));
  if (radius < 0)
    return op.Fail("the radius is %d but must be at least 0", radius);
  if (!std::isfinite(bias) || !std::isfinite(alpha) || !std::isfinite(beta)) {
    return op.Fail("bias, alpha and beta are %g, %g and %g but must be finite",
                   bias, alpha, beta);
  }
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(0, 4));
  return op.SetOutput(0, kFloat32, std::move(dims));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kSoftmax, InferSoftmax},
    {OpKind::kLogSoftmax, InferLogSoftmax},
    {OpKind::kL2Norm, InferL2Norm},
    {OpKind::kLocalResponseNorm, InferLocalResponseNorm},
};

}  // namespace

std::span<const OpDefinition> NormalizationOps() { return kOps; }

}  // namespace assay
