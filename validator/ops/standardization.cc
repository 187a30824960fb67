#include "validator/ir/attributes/standardization.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "validator/ir/elements.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

enum Input : uint8_t { kInput, kScale, kBias, kMean, kVariance };

absl::Status CheckEpsilon(const OpContext& op, float epsilon) {
  if (std::isfinite(epsilon) && epsilon >= 0) return absl::OkStatus();
  return op.Fail("epsilon is %g but must be finite and at least 0", epsilon);
}

// The first output is shaped as the input, and any others as `statistics`.
absl::Status SetOutputs(OpContext& op, const Shape& statistics = Shape()) {
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(op.SetOutput(i, op.output(i).dtype,
                                 i == 0 ? op.shape(kInput) : statistics));
  }
  return absl::OkStatus();
}

absl::Status CheckConstantVariance(const OpContext& op, float epsilon) {
  const std::byte* data = op.Constant(kVariance);
  if (data == nullptr) return absl::OkStatus();
  const int64_t count = std::min(op.shape(kVariance).ElementCount().value(),
                                 kMaxElementsCheckedAtUpload);
  for (int64_t i = 0; i < count; ++i) {
    const double variance = LoadNumber(op.type(kVariance), data, i);
    if (variance + epsilon <= 0) {
      return op.Fail(
          "%s holds %g at element %d, but a variance plus epsilon (%g) must be "
          "above 0",
          op.Name(kVariance), variance, i, epsilon);
    }
  }
  return absl::OkStatus();
}

// What the input says of the shape of a batch normalization's parameters.
Shape ParameterShape(const Shape& input, bool per_element) {
  if (!input.has_rank()) return per_element ? Shape() : Shape::OfRank(1);
  if (input.rank() == 1) return {1};
  if (!per_element) return {input[1]};
  return Dims(input.dims().begin() + 1, input.dims().end());
}

absl::Status InferBatchNorm(OpContext& op) {
  const auto& [epsilon, training, momentum, per_element] =
      op.attrs<BatchNormAttributes>();
  RETURN_IF_ERROR(CheckEpsilon(op, epsilon));
  if (training && !std::isfinite(momentum))
    return op.Fail("momentum is %g but must be finite", momentum);
  RETURN_IF_ERROR(ExpectLeastRank(op, kInput, 1));
  Shape parameter = ParameterShape(op.shape(kInput), per_element);
  for (const int input : {kScale, kBias, kMean, kVariance}) {
    RETURN_IF_ERROR(ExpectShape(op, input, parameter,
                                per_element ? "one sample's" : "[channels]"));
    if (op.shape(input).is_static()) parameter = op.shape(input);
  }
  if (!training) RETURN_IF_ERROR(CheckConstantVariance(op, epsilon));
  return SetOutputs(op, parameter);
}

absl::Status CheckGroupParameter(OpContext& op, int input, Dim channels) {
  const auto& attributes = op.attrs<GroupNormAttributes>();
  const Dim needed = attributes.scales_groups ? attributes.groups : channels;
  absl::Status fault =
      ExpectShape(op, input, {needed},
                  attributes.scales_groups ? "[groups]" : "[channels]");
  // With stated groups, ONNX Runtime flattens and broadcasts it.
  const Dim count = op.shape(input).ElementCount();
  if (attributes.groups == 0 ||
      (ProvablyDiffer(count, needed) && ProvablyDiffer(count, 1)))
    return fault;
  op.Warn(std::move(fault));
  return absl::OkStatus();
}

absl::Status InferGroupNorm(OpContext& op) {
  const auto& attributes = op.attrs<GroupNormAttributes>();
  const int32_t groups = attributes.groups;
  RETURN_IF_ERROR(CheckEpsilon(op, attributes.epsilon));
  RETURN_IF_ERROR(ExpectLeastRank(op, kInput, groups == 0 ? 3 : 2));
  const Dim channels =
      op.shape(kInput).has_rank() ? op.shape(kInput)[1] : Dim();
  if (groups != 0 && channels.value_or(0) % groups != 0) {
    return op.Fail("%s has %s channels, which do not divide into %d groups",
                   op.Name(kInput), channels, groups);
  }
  RETURN_IF_ERROR(CheckGroupParameter(op, kScale, channels));
  RETURN_IF_ERROR(CheckGroupParameter(op, kBias, channels));
  return SetOutputs(op);
}

absl::Status InferLayerNorm(OpContext& op) {
  const auto& attributes = op.attrs<LayerNormAttributes>();
  RETURN_IF_ERROR(CheckEpsilon(op, attributes.epsilon));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const int axis, op.Axis(attributes.axis, std::ssize(dims)));
  for (const int input : {kScale, kBias})
    RETURN_IF_ERROR(ExpectBroadcastsTo(op, input, dims, "the input's"));
  std::fill(dims.begin() + axis, dims.end(), 1);
  return SetOutputs(op, dims);
}

absl::Status InferMeanVarianceNorm(OpContext& op) {
  const auto& [epsilon, axes] = op.attrs<MeanVarianceNormAttributes>();
  RETURN_IF_ERROR(CheckEpsilon(op, epsilon));
  ASSIGN_OR_RETURN(const Dims dims, op.RankedShape(kInput));
  for (const int64_t axis : axes)
    RETURN_IF_ERROR(op.Axis(axis, std::ssize(dims)).status());
  return SetOutputs(op);
}

constexpr OpDefinition kOps[] = {
    {OpKind::kBatchNorm, InferBatchNorm},
    {OpKind::kGroupNorm, InferGroupNorm},
    {OpKind::kLayerNorm, InferLayerNorm},
    {OpKind::kMeanVarianceNorm, InferMeanVarianceNorm},
};

}  // namespace

std::span<const OpDefinition> StandardizationOps() { return kOps; }

}  // namespace assay
