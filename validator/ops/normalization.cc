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

// For an operator that works on each line along `axis`.
absl::Status SetOutputOfLines(OpContext& op, DataType type, int32_t axis) {
  ASSIGN_OR_RETURN(const Shape shape, op.ShapeOfRank(0, 1, INT32_MAX));
  RETURN_IF_ERROR(op.Axis(axis, shape.rank()).status());
  return op.SetOutput(0, type, shape);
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
  if (!op.typed_by_schema()) {
    RETURN_IF_ERROR(
        op.CheckType(0, kQuantizedTypes | TypeSet{kFloat16, kFloat32}));
  }
  const bool quantized = kQuantizedTypes.contains(op.type(0));
  const auto& [beta, axis, flatten] = op.attrs<SoftmaxAttributes>();
  if (!std::isfinite(beta) || beta <= 0) {
    absl::Status fault =
        op.Fail("beta is %g but must be finite and above 0", beta);
    if (quantized || !std::isfinite(beta)) return fault;
    op.Warn(std::move(fault));
  }
  if (quantized) RETURN_IF_ERROR(CheckQuantizedSoftmax(op));
  return SetOutputOfLines(op, quantized ? op.output().dtype : op.type(0), axis);
}

// For an operator that keeps the type, and whose 8-bit output has a fixed
// quantization. `int8_zero_point` is 128 higher for uint8.
absl::Status CheckFixedRange(const OpContext& op, int steps,
                             int int8_zero_point) {
  if (op.typed_by_schema()) return absl::OkStatus();
  const DataType type = op.type(0);
  RETURN_IF_ERROR(op.CheckType(0, kEightBitTypes | TypeSet{kFloat32}));
  RETURN_IF_ERROR(op.CheckOutputType(0, {type}));
  if (type == kFloat32) return absl::OkStatus();
  RETURN_IF_ERROR(CheckQuantizedInput(op, 0));
  return CheckFixedOutput(op, steps,
                          int8_zero_point + (type == kUint8 ? 128 : 0));
}

absl::Status InferLogSoftmax(OpContext& op) {
  RETURN_IF_ERROR(CheckFixedRange(op, /*steps=*/16, /*int8_zero_point=*/127));
  return SetOutputOfLines(op, op.type(0), op.attrs<SoftmaxAttributes>().axis);
}

absl::Status InferL2Norm(OpContext& op) {
  const auto& [epsilon, axis, order] = op.attrs<L2NormAttributes>();
  RETURN_IF_ERROR(CheckFixedRange(op, /*steps=*/128, /*int8_zero_point=*/0));
  if (order != 1 && order != 2)
    return op.Fail("p is %d but must be 1 or 2", order);
  return SetOutputOfLines(op, op.type(0), axis);
}

absl::Status InferLocalResponseNorm(OpContext& op) {
  const auto& [radius, bias, alpha, beta, axis, even] =
      op.attrs<LocalResponseNormAttributes>();
  if (!op.typed_by_schema()) RETURN_IF_ERROR(op.CheckType(0, {kFloat32}));
  if (radius < 0)
    return op.Fail("the radius is %d but must be at least 0", radius);
  if (!std::isfinite(bias) || !std::isfinite(alpha) || !std::isfinite(beta)) {
    return op.Fail("bias, alpha and beta are %g, %g and %g but must be finite",
                   bias, alpha, beta);
  }
  // Channels come last in an image, and otherwise before any number of axes.
  ASSIGN_OR_RETURN(Dims dims, axis == -1
                                  ? op.ShapeOfRank(0, 4)
                                  : op.ShapeOfRank(0, axis + 1, INT32_MAX));
  return op.SetOutput(0, op.type(0), std::move(dims));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kSoftmax, InferSoftmax},
    {OpKind::kLogSoftmax, InferLogSoftmax},
    {OpKind::kHardmax, InferSoftmax},
    {OpKind::kL2Norm, InferL2Norm},
    {OpKind::kLocalResponseNorm, InferLocalResponseNorm},
};

}  // namespace

std::span<const OpDefinition> NormalizationOps() { return kOps; }

}  // namespace assay
