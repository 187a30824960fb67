#include "validator/ops/scale_operands.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/elements.h"
#include "validator/ops/data_checks.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

// With so few levels, quantizers of weights flip a group's sign to give its
// largest magnitude the extra negative level, and scale a group of zeros by 0.
bool TakesSignedScales(const NodeView& node) {
  if (node.kind() != OpKind::kQuantizeLinear &&
      node.kind() != OpKind::kDequantizeLinear) {
    return false;
  }
  return node.attrs<LinearQuantizationAttributes>().block_size > 0 ||
         kPackedTypes.contains(node.input(0).dtype) ||
         kPackedTypes.contains(node.output().dtype);
}

absl::Status CheckZeros(OpContext& op, int input, int64_t count, ScaleUse use) {
  int64_t zeros = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (LoadNumber(op.type(input), op.Constant(input), i) == 0) ++zeros;
  }
  if (zeros == 0) return absl::OkStatus();
  const bool divides = use == ScaleUse::kDivisor;
  absl::Status fault =
      Fault(Rule::kTensorScale, "%s holds a scale of 0, %s", op.Name(input),
            divides ? "but this operator divides by it"
                    : "which turns all that it scales into 0");
  const bool all = op.shape(input).ElementCount().is(zeros);
  // The scale of a bias is a product of two, which can underflow.
  if (divides || (all && op.type(0) != DataType::kInt32)) return fault;
  op.Warn(std::move(fault));
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckScaleValues(const NodeView& node, int input,
                              const std::byte* data, int64_t count) {
  const bool any_sign = TakesSignedScales(node);
  for (int64_t i = 0; i < count; ++i) {
    const double scale = LoadNumber(node.input(input).dtype, data, i);
    if (std::isfinite(scale) && (any_sign || scale >= 0)) continue;
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s holds %g at element %d, but a scale must be finite%s",
        TensorLabel(node.subgraph(), node.node().inputs[input]), scale, i,
        any_sign ? "" : " and above 0"));
  }
  return absl::OkStatus();
}

absl::Status CheckConstantScales(OpContext& op, int input, ScaleUse use) {
  const std::byte* data = op.Constant(input);
  if (data == nullptr) return absl::OkStatus();
  const int64_t count = std::min(op.shape(input).ElementCount().value(),
                                 kMaxElementsCheckedAtUpload);
  if (const absl::Status status = CheckScaleValues(op, input, data, count);
      !status.ok()) {
    return MakeFault(Rule::kTensorScale, std::string(status.message()));
  }
  if (TakesSignedScales(op)) return absl::OkStatus();
  return CheckZeros(op, input, count, use);
}

bool MayBePerTensor(const Shape& shape) {
  return shape.rank() <= 1 && !ProvablyDiffer(shape.ElementCount(), 1);
}

absl::Status CheckZeroPointShape(const OpContext& op, int zero_point,
                                 int scale) {
  if (!op.has_input(zero_point) || !op.has_input(scale))
    return absl::OkStatus();
  const Shape& found = op.shape(zero_point);
  const Shape& needed = op.shape(scale);
  if (!ProvablyDiffer(found, needed) ||
      (MayBePerTensor(found) && MayBePerTensor(needed))) {
    return absl::OkStatus();
  }
  return Fault(Rule::kTensorZeroPoint,
               "%s has shape %s, but its scales in %s have shape %s",
               op.Name(zero_point), found, op.Name(scale), needed);
}

}  // namespace assay
