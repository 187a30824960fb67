// Conversions between float32 and integers that have a scale.

#include <algorithm>
#include <cmath>

#include "backends/cpu/families.h"
#include "backends/cpu/operand_values.h"
#include "backends/cpu/simd/conversion.h"
#include "backends/cpu/tasks.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/linear_quantization.h"
#include "validator/ir/attributes/linear_quantization.h"

namespace assay::cpu {
namespace {

using enum LinearQuantizationAttributes::Operand;

constexpr TypeSet kStoredTypes = kQuantizedTypes | TypeSet{DataType::kUint16};

struct Scaling {
  float scale;
  int32_t zero_point;
};

bool HasScaleOperands(const NodeView& node) {
  return node.kind() == OpKind::kQuantizeLinear ||
         node.kind() == OpKind::kDequantizeLinear;
}

absl::Status Quantize(Target target, Scaling scaling, bool ties_to_even,
                      KernelContext& context) {
  const TensorView& output = context.output();
  const IntegerRange range = RangeOf(output.dtype);
  const FloatToByte how = {.factor = scaling.scale,
                           .divides = true,
                           .ties_to_even = ties_to_even,
                           .zero_point = static_cast<float>(scaling.zero_point),
                           .min = static_cast<float>(range.min),
                           .max = static_cast<float>(range.max)};
  return ForEachPart(
      context, output.count(), kElementWork, [&](int64_t begin, int64_t size) {
        const float* input = context.input(kInput).as<const float>() + begin;
        kEightBitTypes.contains(output.dtype)
            ? QuantizeFloats(target, how, input, size,
                             output.as<uint8_t>() + begin)
            : QuantizeToShorts(target, how, input, size,
                               output.as<uint16_t>() + begin);
      });
}

absl::Status Dequantize(Target target, Scaling scaling,
                        KernelContext& context) {
  const TensorView& input = context.input(kInput);
  const auto flip = static_cast<uint16_t>(-RangeOf(input.dtype).min);
  const int32_t zero_point = scaling.zero_point + flip;
  return ForEachPart(
      context, input.count(), kElementWork, [&](int64_t begin, int64_t size) {
        float* output = context.output().as<float>() + begin;
        kEightBitTypes.contains(input.dtype)
            ? DequantizeBytes(target,
                              {static_cast<uint8_t>(flip),
                               static_cast<uint8_t>(zero_point)},
                              scaling.scale, input.as<const uint8_t>() + begin,
                              size, output)
            : DequantizeShorts(target, flip, zero_point, scaling.scale,
                               input.as<const uint16_t>() + begin, size,
                               output);
      });
}

// With one scale, which is an operand or belongs to the stored tensor.
class ConversionLayer {
 public:
  struct Plan {
    OperandValues values;
    Scaling scaling;
  };

  ConversionLayer(const NodeView& node, Target target)
      : target_(target),
        quantizes_(node.input(kInput).dtype == DataType::kFloat32) {}

  absl::StatusOr<Plan> MakePlan(const KernelContext& context) const {
    if (!HasScaleOperands(context.node())) {
      const TensorView& stored =
          quantizes_ ? context.output() : context.input(kInput);
      return Plan{.scaling = {stored.scale(), stored.zero_point()}};
    }
    RETURN_IF_ERROR(reference::CheckScales(context, kScale));
    Plan plan = {.scaling = {*context.input(kScale).as<const float>(),
                             static_cast<int32_t>(reference::ZeroPointAt(
                                 context, kZeroPoint, 0))}};
    plan.values.Remember(context, kScale);
    plan.values.Remember(context, kZeroPoint);
    return plan;
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    return quantizes_ ? Quantize(target_, plan.scaling,
                                 HasScaleOperands(context.node()), context)
                      : Dequantize(target_, plan.scaling, context);
  }

 private:
  Target target_;
  bool quantizes_;
};

absl::Status SupportsConversion(const NodeView& node) {
  const bool quantizes = node.kind() == OpKind::kQuantize ||
                         node.kind() == OpKind::kQuantizeLinear;
  const Tensor& real = quantizes ? node.input(kInput) : node.output();
  const Tensor& stored = quantizes ? node.output() : node.input(kInput);
  if (real.dtype != DataType::kFloat32 || !kStoredTypes.contains(stored.dtype))
    return Decline("it converts only between float32 and 8 or 16 bits");
  if (HasScaleOperands(node)
          ? node.input(kScale).dtype == DataType::kFloat32 &&
                node.input(kScale).shape.ElementCount().is(1) &&
                node.attrs<LinearQuantizationAttributes>().precision ==
                    DataType::kFloat32
          : !stored.quantization.per_axis() && !stored.quantization.blocks &&
                stored.quantization.scale() > 0) {
    return absl::OkStatus();
  }
  return Decline("it takes only one float32 scale");
}

std::unique_ptr<Kernel> CompileDynamicQuantize(const NodeView& /*node*/,
                                               Target target) {
  return MakePlainKernel([=](KernelContext& context) {
    const TensorView& input = context.input(kInput);
    const auto [least, most] =
        Extremes(target, input.as<const float>(), input.count());
    const float scale = least == most ? 1 : (most - least) / UINT8_MAX;
    *context.output(kScale).as<float>() = scale;
    reference::StoreQuantized(context.output(kZeroPoint), 0, -least / scale, 0);
    return Quantize(target, {scale, *context.output(kZeroPoint).as<uint8_t>()},
                    /*ties_to_even=*/true, context);
  });
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kQuantize, SupportsConversion,
     Compile<Replanned<ConversionLayer>>},
    {OpKind::kDequantize, SupportsConversion,
     Compile<Replanned<ConversionLayer>>},
    {OpKind::kQuantizeLinear, SupportsConversion,
     Compile<Replanned<ConversionLayer>>},
    {OpKind::kDequantizeLinear, SupportsConversion,
     Compile<Replanned<ConversionLayer>>},
    {OpKind::kDynamicQuantize, [](const NodeView&) { return absl::OkStatus(); },
     CompileDynamicQuantize},
};

}  // namespace

std::span<const KernelEntry> QuantizationKernels() { return kKernels; }

}  // namespace assay::cpu
