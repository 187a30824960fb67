#include "backends/reference/quantized_math.h"

#include <cmath>
#include <limits>

namespace assay::reference {

Multiplier ToMultiplier(double real) {
  constexpr Multiplier kLargest = {INT32_MAX, 30};
  if (!(real > 0)) return {};
  if (std::isinf(real)) return kLargest;
  int shift = 0;
  int64_t mantissa = std::llround(std::ldexp(std::frexp(real, &shift), 31));
  if (mantissa > INT32_MAX) {
    mantissa /= 2;
    ++shift;
  }
  if (shift < -31) return {};
  return shift > kLargest.shift
             ? kLargest
             : Multiplier{static_cast<int32_t>(mantissa), shift};
}

int32_t RescaleWide(int64_t x, Multiplier multiplier) {
  const int64_t mantissa = std::min<int64_t>(
      (int64_t{multiplier.mantissa} + (1 << 15)) >> 16, INT16_MAX);
  const int shift = 15 - multiplier.shift;
  const __int128 product = static_cast<__int128>(x) * mantissa;
  const __int128 result = shift > 0
                              ? (product + (int64_t{1} << (shift - 1))) >> shift
                              : product * (1 << -shift);
  return static_cast<int32_t>(
      std::clamp<__int128>(result, INT32_MIN, INT32_MAX));
}

int64_t SaturateToRange(double value, IntegerRange range) {
  if (std::isnan(value)) value = 0;
  if (value <= static_cast<double>(range.min)) return range.min;
  if (value >= static_cast<double>(range.max)) return range.max;
  return static_cast<int64_t>(value);
}

FloatRange ActivationRange(Activation activation) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  switch (activation) {
    case Activation::kRelu:
      return {0, kInfinity};
    case Activation::kReluN1To1:
      return {-1, 1};
    case Activation::kRelu6:
      return {0, 6};
    default:
      return {-kInfinity, kInfinity};
  }
}

IntegerRange ActivationRange(Activation activation, DataType type,
                             const Quantization& quantization) {
  const float scale = quantization.scale() > 0 ? quantization.scale() : 1;
  const auto stored = [&](float real) {
    return SaturateToRange(
        double{std::round(real / scale)} + quantization.zero_point(),
        RangeOf(type));
  };
  const FloatRange real = ActivationRange(activation);
  return {stored(real.min), stored(real.max)};
}

}  // namespace assay::reference
