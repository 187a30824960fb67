#include "backends/reference/quantized_softmax.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace assay::reference {

SoftmaxTable::SoftmaxTable(float beta, float input_scale) {
  using Exponent = gemmlowp::FixedPoint<int32_t, 5>;
  constexpr int kFraction = Exponent::kFractionalBits;
  const Multiplier to_exponent =
      ToMultiplier(std::ldexp(double{beta} * input_scale, kFraction));
  const int farthest = (31 << kFraction) >> std::max(to_exponent.shift, 0);
  exponents.fill(INT32_MIN);
  exponentials.fill(0);
  for (int distance = 0; distance <= std::min(farthest, 255); ++distance) {
    exponents[distance] = Rescale(-distance, to_exponent);
    exponentials[distance] =
        gemmlowp::exp_on_negative_values(Exponent::FromRaw(exponents[distance]))
            .raw();
  }
}

SoftmaxReciprocal::SoftmaxReciprocal(int64_t sum) {
  using Fraction = gemmlowp::FixedPoint<int32_t, 0>;
  // sum = (1 + fraction) * 2^shift.
  const auto bits = static_cast<uint64_t>(sum);
  const int width = std::bit_width(bits);
  const auto fraction = static_cast<int32_t>((bits << (65 - width)) >> 33);
  shift = width - (32 - SoftmaxTable::kSumShift);
  mantissa =
      gemmlowp::one_over_one_plus_x_for_x_in_0_1(Fraction::FromRaw(fraction))
          .raw();
}

int32_t SoftmaxReciprocal::Share(int32_t exponential, int bits) const {
  const int excess = 31 + shift - bits;
  if (excess > 31) return 0;
  return RoundingShiftRight(DoublingHighMul(mantissa, exponential), excess);
}

}  // namespace assay::reference
