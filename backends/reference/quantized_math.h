#ifndef ASSAY_BACKENDS_REFERENCE_QUANTIZED_MATH_H_
#define ASSAY_BACKENDS_REFERENCE_QUANTIZED_MATH_H_

// The integer arithmetic that defines a quantized result. Every function is
// total: where TFLite overflows, these wrap or saturate.

#include <algorithm>
#include <cstdint>

#include "validator/ir/attributes/activation.h"
#include "validator/ir/data_type.h"
#include "validator/ir/quantization.h"

namespace assay::reference {

// mantissa * 2^(shift - 31), with the mantissa in [2^30, 2^31) or 0, and the
// shift in [-31, 30].
struct Multiplier {
  int32_t mantissa = 0;
  int shift = 0;
};

// Of a number that is not negative.
Multiplier ToMultiplier(double real);

// round(a * b / 2^31), with halves rounded up.
inline int32_t DoublingHighMul(int32_t a, int32_t b) {
  return static_cast<int32_t>(
      std::min<int64_t>((int64_t{a} * b + (1 << 30)) >> 31, INT32_MAX));
}

// round(x / 2^exponent), with halves rounded away from zero. `exponent` is in
// [0, 31].
inline int32_t RoundingShiftRight(int32_t x, int exponent) {
  if (exponent == 0) return x;
  return static_cast<int32_t>(
      (int64_t{x} + (int64_t{1} << (exponent - 1)) - (x < 0 ? 1 : 0)) >>
      exponent);
}

// x * multiplier, rounded twice as gemmlowp does.
inline int32_t Rescale(int32_t x, Multiplier multiplier) {
  const auto shifted = static_cast<int32_t>(static_cast<uint32_t>(x)
                                            << std::max(multiplier.shift, 0));
  return RoundingShiftRight(DoublingHighMul(shifted, multiplier.mantissa),
                            std::max(-multiplier.shift, 0));
}

// The same for the 64-bit sums of 16-bit activations: a 16-bit mantissa,
// rounded once.
int32_t RescaleWide(int64_t x, Multiplier multiplier);

// A whole `value` as the nearest integer in `range`. NaN gives 0, or the end
// nearest to it.
int64_t SaturateToRange(double value, IntegerRange range);

// What a fused activation clamps a result to.
struct FloatRange {
  float min;
  float max;
};
FloatRange ActivationRange(Activation activation);
// In stored values of a tensor with this type and quantization.
IntegerRange ActivationRange(Activation activation, DataType type,
                             const Quantization& quantization);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_QUANTIZED_MATH_H_
