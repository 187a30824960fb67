#include "validator/ops/weighted_layer.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "validator/ir/attributes/epilogue.h"
#include "validator/ops/common.h"
#include "validator/ops/scale_checks.h"

namespace assay {
namespace {

std::optional<int64_t> FirstZeroPointOtherThan0(const Tensor& tensor) {
  for (const int64_t zero_point : tensor.quantization.zero_points) {
    if (zero_point != 0) return zero_point;
  }
  return std::nullopt;
}

absl::Status CheckWeightScales(const OpContext& op, int channel_axis) {
  const Quantization& quantization = op.input(kLayerWeights).quantization;
  if (quantization.blocks) {
    return Fault(Rule::kWeights,
                 "%s has a scale for each block, which only a fully connected "
                 "layer with float input takes",
                 op.Name(kLayerWeights));
  }
  if (!quantization.per_axis()) return CheckQuantizedInput(op, kLayerWeights);
  if (op.type(kLayerInput) == DataType::kUint8) {
    return Fault(Rule::kWeights,
                 "%s has %s, but with uint8 input the weights take one scale",
                 op.Name(kLayerWeights), quantization.ToString());
  }
  const Shape& shape = op.shape(kLayerWeights);
  if (quantization.axis != channel_axis ||
      (channel_axis < shape.rank() &&
       ProvablyDiffer(shape[channel_axis], std::ssize(quantization.scales)))) {
    return Fault(Rule::kWeights,
                 "%s has shape %s and %s, but takes one scale, or one for each "
                 "output channel on axis %d",
                 op.Name(kLayerWeights), shape, quantization.ToString(),
                 channel_axis);
  }
  return absl::OkStatus();
}

absl::Status CheckIntegerWeights(const OpContext& op, const LayerForm& form,
                                 int channel_axis) {
  RETURN_IF_ERROR(CheckWeightScales(op, channel_axis));
  const Tensor& weights = op.input(kLayerWeights);
  if (form.asymmetric_weights.contains(weights.dtype) &&
      !weights.quantization.per_axis()) {
    return absl::OkStatus();
  }
  const std::optional<int64_t> zero_point = FirstZeroPointOtherThan0(weights);
  if (!zero_point) return absl::OkStatus();
  return Fault(Rule::kTensorZeroPoint,
               "%s has zero point %d, but these weights must have zero point 0",
               op.Name(kLayerWeights), *zero_point);
}

absl::Status CheckQuantizedActivations(const OpContext& op) {
  RETURN_IF_ERROR(CheckOperandScales(op, /*inputs=*/1));
  if (op.type(kLayerInput) != DataType::kInt16) return absl::OkStatus();
  return CheckInt16IsSymmetric(op);
}

absl::StatusOr<TypeSet> BiasTypes(const OpContext& op, DataType sum_type) {
  const DataType input = op.type(kLayerInput);
  if (kFloatTypes.contains(input)) return TypeSet{input};
  if (input != DataType::kInt16) return TypeSet{DataType::kInt32};
  if (sum_type == DataType::kUnknown) return kIndexTypes;
  if (kIndexTypes.contains(sum_type)) return TypeSet{sum_type};
  return Fault(Rule::kBias,
               "the options ask for a %s bias, but with int16 input it is %s",
               TypeName(sum_type), kIndexTypes.ToString());
}

bool IsAllZeros(const Tensor& tensor) {
  return tensor.is_constant() &&
         std::ranges::all_of(tensor.data,
                             [](std::byte b) { return b == std::byte{0}; });
}

// The bias is added to the sums as it is stored, whatever its own scale says.
absl::Status CheckBiasScale(OpContext& op) {
  // LiteRT refuses a scale that is off by this many steps of the output.
  constexpr double kMostOutputSteps = 0.02;
  constexpr double kMostRelativeDrift = 1e-3;
  constexpr double kLeastScale = std::numeric_limits<float>::min();
  const Quantization& weights = op.input(kLayerWeights).quantization;
  const Quantization& bias = op.input(kLayerBias).quantization;
  // Only these layers of LiteRT miss a scale that is left out, and read it as
  // 0.
  const bool needs_scale =
      !weights.per_axis() && (op.kind() == OpKind::kFullyConnected ||
                              op.type(kLayerInput) == DataType::kUint8);
  if (bias.empty() && !needs_scale) return absl::OkStatus();
  // Scales along another axis of the bias belong to no channel.
  if (bias.per_axis() && weights.per_axis() &&
      bias.scales.size() != weights.scales.size())
    return absl::OkStatus();
  const double input_scale = op.input(kLayerInput).quantization.scale();
  const size_t count = std::max(weights.scales.size(), bias.scales.size());
  for (size_t channel = 0; channel < count; ++channel) {
    const double needed = input_scale * weights.scale(channel);
    const double drift = std::abs(bias.scale(channel) - needed);
    const bool refused =
        count == 1 &&
        drift > kMostOutputSteps * op.output().quantization.scale();
    // A product too small for a float is stored as 0.
    const bool drifts = !bias.empty() && drift > kMostRelativeDrift * needed &&
                        drift > kLeastScale * std::max(input_scale, 1.0);
    if (!refused && !drifts) continue;
    absl::Status fault =
        Fault(Rule::kBiasScale,
              "%s has scale %g%s, but the scales of %s and %s multiply to %g",
              op.Name(kLayerBias), bias.scale(channel),
              count == 1 ? "" : absl::StrFormat(" for channel %d", channel),
              op.Name(kLayerInput), op.Name(kLayerWeights), needed);
    if (refused) return fault;
    // Converters let layers share one bias of zeros, which fits any scale.
    if (!IsAllZeros(op.input(kLayerBias))) op.Warn(std::move(fault));
    break;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckLayerForm(const OpContext& op,
                            std::span<const LayerForm> forms,
                            int channel_axis) {
  if (op.typed_by_schema()) return absl::OkStatus();
  TypeSet inputs;
  for (const LayerForm& form : forms) inputs = inputs | TypeSet{form.input};
  RETURN_IF_ERROR(op.CheckType(kLayerInput, inputs));
  const LayerForm& form =
      *std::ranges::find(forms, op.type(kLayerInput), &LayerForm::input);
  if (!form.weights.contains(op.type(kLayerWeights))) {
    return Fault(Rule::kWeights, "%s is %s, but with %s in %s it must be %s",
                 op.Name(kLayerWeights), TypeName(op.type(kLayerWeights)),
                 TypeName(form.input), op.Name(kLayerInput),
                 form.weights.ToString());
  }
  RETURN_IF_ERROR(
      op.CheckOutputType(0, form.other_outputs | TypeSet{form.input}));
  switch (ArithmeticOf(op)) {
    case LayerArithmetic::kFloat:
    case LayerArithmetic::kPlainInteger:
      return absl::OkStatus();
    case LayerArithmetic::kQuantized:
      RETURN_IF_ERROR(CheckQuantizedActivations(op));
      break;
    case LayerArithmetic::kBlockwise:
      if (op.kind() == OpKind::kFullyConnected) return absl::OkStatus();
      break;
    case LayerArithmetic::kHybrid:
      break;
  }
  return CheckIntegerWeights(op, form, channel_axis);
}

absl::Status CheckBiasLength(const OpContext& op, int bias, int weights,
                             Dim channels) {
  if (!op.has_input(bias) ||
      !ProvablyDiffer(op.shape(bias).ElementCount(), channels))
    return absl::OkStatus();
  return Fault(Rule::kBias,
               "%s has shape %s, but needs one element for each of the %s "
               "output channels of %s",
               op.Name(bias), op.shape(bias), channels, op.Name(weights));
}

absl::Status CheckLayerBias(OpContext& op, Dim channels, DataType sum_type) {
  if (op.typed_by_schema())
    return CheckBiasLength(op, kLayerBias, kLayerWeights, channels);
  ASSIGN_OR_RETURN(const TypeSet types, BiasTypes(op, sum_type));
  if (!op.has_input(kLayerBias)) return absl::OkStatus();
  if (!types.contains(op.type(kLayerBias))) {
    return Fault(Rule::kBias, "%s is %s, but with %s in %s it must be %s",
                 op.Name(kLayerBias), TypeName(op.type(kLayerBias)),
                 TypeName(op.type(kLayerInput)), op.Name(kLayerInput),
                 types.ToString());
  }
  RETURN_IF_ERROR(CheckBiasLength(op, kLayerBias, kLayerWeights, channels));
  if (ArithmeticOf(op) != LayerArithmetic::kQuantized) return absl::OkStatus();
  if (const auto zero_point = FirstZeroPointOtherThan0(op.input(kLayerBias))) {
    return Fault(Rule::kBias, "%s has zero point %d, but a bias must have 0",
                 op.Name(kLayerBias), *zero_point);
  }
  return CheckBiasScale(op);
}

absl::Status CheckLayerResidual(const OpContext& op, const Dims& output) {
  if (!op.has_input(kLayerResidual) ||
      !ProvablyDiffer(op.shape(kLayerResidual), output)) {
    return absl::OkStatus();
  }
  return op.Fail("%s has shape %s, but is added to a result of shape %s",
                 op.Name(kLayerResidual), op.shape(kLayerResidual),
                 Shape(output));
}

}  // namespace assay
