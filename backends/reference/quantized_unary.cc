#include "backends/reference/quantized_unary.h"

#include <algorithm>
#include <cmath>

#include "backends/reference/int16_functions.h"
#include "backends/reference/inverse_sqrt.h"
#include "backends/reference/quantized_math.h"
#include "backends/reference/quantized_result.h"
#include "backends/reference/real_functions.h"
#include "validator/ops/scaled_forms.h"

namespace assay::reference {
namespace {

using enum UnaryFunction;

// Ratios of scales are taken in float, as TFLite 2.19 does. Later runtimes take
// them in double, which now and then moves a result by one step.

// Until QuantizedUnary() wraps it, a function takes the input less its zero
// point and gives the output less its own, not yet clamped.
using CenteredFunction = std::function<int64_t(int32_t)>;

struct Scales {
  float input;
  float output;
};

int64_t RoundToSteps(float steps) {
  return SaturateToRange(std::round(steps), {INT32_MIN, INT32_MAX});
}

CenteredFunction Clamped(Scales scales, FloatRange bounds) {
  return [multiplier = ToMultiplier(scales.input / scales.output),
          least = RoundToSteps(bounds.min / scales.output),
          most = RoundToSteps(bounds.max / scales.output)](int32_t x) {
    return std::clamp<int64_t>(Rescale(x, multiplier), least, most);
  };
}

CenteredFunction LeakyRelu(Scales scales, float alpha) {
  const Multiplier above = ToMultiplier(scales.input / scales.output);
  Multiplier below =
      ToMultiplier(scales.input * std::abs(alpha) / scales.output);
  if (alpha < 0) below.mantissa = -below.mantissa;
  return [=](int32_t x) { return Rescale(x, x >= 0 ? above : below); };
}

CenteredFunction Abs(Scales scales) {
  return [multiplier = ToMultiplier(scales.input / scales.output)](int32_t x) {
    return Rescale(std::abs(x), multiplier);
  };
}

// Unlike the others, it rounds down.
CenteredFunction Sqrt(Scales scales) {
  return [scales](int32_t x) {
    return RoundToSteps(
        std::floor(std::sqrt(scales.input * x) / scales.output));
  };
}

CenteredFunction EightBitRsqrt(Scales scales) {
  constexpr int kFractionBits = 20;
  const Multiplier multiplier =
      Shifted(ToMultiplier(1.0 / (std::sqrt(scales.input) * scales.output)),
              -kFractionBits);
  return [=](int32_t x) {
    if (x <= 0) return INT32_MAX;
    return Rescale(Rescale(1, Shifted(InverseSqrt(x), kFractionBits)),
                   multiplier);
  };
}

int32_t SaturateInt16(int64_t x) {
  return std::clamp<int64_t>(x, INT16_MIN, INT16_MAX);
}

// x times the mantissa cut to 16 bits.
int32_t TimesMantissa16(int32_t x, Multiplier multiplier) {
  const int32_t mantissa =
      SaturateInt16((int64_t{multiplier.mantissa} + (1 << 15)) >> 16);
  return (x * mantissa + (1 << 14)) >> 15;
}

// x * gate, where the gate rises from 0 at -3 to 1 at 3. All in 16 bits.
CenteredFunction HardSwish(Scales scales) {
  const float fine_scale = scales.input / 128;
  const Multiplier to_output = ToMultiplier(fine_scale / scales.output);
  const Multiplier to_thirds = ToMultiplier(fine_scale / (3.0F / 32768));
  return [=](int32_t x) {
    const int32_t fine = x * 128;
    const int shift = to_thirds.shift;
    // The last doubling follows the multiplication, which can undo it.
    const int32_t third =
        shift > 0
            ? SaturateInt16(2 * TimesMantissa16(
                                    SaturateInt16(int64_t{fine} << (shift - 1)),
                                    to_thirds))
            : RoundingShiftRight(TimesMantissa16(fine, to_thirds), -shift);
    const int32_t gate = (third + (1 << 15)) >> 1;
    return RoundingShiftRight(
        gate * TimesMantissa16(fine, to_output) / (1 << 15),
        std::max(-to_output.shift, 0));
  };
}

// The real function, with the nearest result that the output has where it is
// not defined.
std::function<float(float)> TotalFunction(const NodeView& node) {
  const auto attributes = node.attrs<UnaryAttributes>();
  const Quantization& output = node.output().quantization;
  const IntegerRange range = RangeOf(node.output().dtype);
  const bool partial =
      attributes.function == kLog || attributes.function == kRsqrt;
  const float limit = ((attributes.function == kLog ? range.min : range.max) -
                       output.zero_point()) *
                      output.scale();
  return [=](float x) {
    return partial && x <= 0 ? limit : ApplyReal(attributes, x);
  };
}

CenteredFunction ThroughFloat(const NodeView& node, Scales scales) {
  if (node.input(0).dtype == DataType::kInt16) {
    const Quantization& input = node.input(0).quantization;
    const Quantization& output = node.output().quantization;
    return [table = Int16Table(TotalFunction(node), input, output),
            zero = input.zero_point()](int32_t x) { return table(x + zero); };
  }
  return [function = TotalFunction(node), scales](int32_t x) {
    return RoundToSteps(function(scales.input * x) * (1 / scales.output));
  };
}

CenteredFunction ChooseArithmetic(const NodeView& node) {
  const auto& attributes = node.attrs<UnaryAttributes>();
  const Scales scales = {node.input(0).quantization.scale(),
                         node.output().quantization.scale()};
  const bool int16 = node.input(0).dtype == DataType::kInt16;
  switch (attributes.function) {
    case kRelu:
      return Clamped(scales, ActivationRange(Activation::kRelu));
    case kRelu6:
      return Clamped(scales, {0, 6});
    case kReluN1To1:
      return Clamped(scales, {-1, 1});
    case kRelu0To1:
      return Clamped(scales, {0, 1});
    case kLeakyRelu:
      return LeakyRelu(scales, attributes.alpha);
    case kHardSwish:
      return HardSwish(scales);
    case kAbs:
      return Abs(scales);
    case kSqrt:
      return Sqrt(scales);
    case kRsqrt:
      return int16 ? ThroughFloat(node, scales) : EightBitRsqrt(scales);
    case kLogistic:
      return int16 ? Int16Sigmoid::Logistic(scales.input)
                   : ThroughFloat(node, scales);
    case kTanh:
      return int16 ? Int16Sigmoid::Tanh(scales.input)
                   : ThroughFloat(node, scales);
    default:
      return ThroughFloat(node, scales);
  }
}

}  // namespace

StoredFunction QuantizedUnary(const NodeView& node) {
  return [function = ChooseArithmetic(node),
          zero = node.input(0).quantization.zero_point(),
          result = QuantizedResult(node.output())](int32_t x) {
    return result(function(x - zero));
  };
}

std::array<uint8_t, 256> EightBitTable(const NodeView& node) {
  // Only negation takes plain 8-bit integers.
  const StoredFunction function =
      UsesScales(node) ? QuantizedUnary(node) : std::negate<int32_t>();
  const IntegerRange range = RangeOf(node.input(0).dtype);
  std::array<uint8_t, 256> table;
  for (int32_t x = range.min; x <= range.max; ++x)
    table[static_cast<uint8_t>(x)] = static_cast<uint8_t>(function(x));
  return table;
}

}  // namespace assay::reference
