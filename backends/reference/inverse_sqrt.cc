#include "backends/reference/inverse_sqrt.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <algorithm>
#include <numbers>

namespace assay::reference {

Multiplier InverseSqrt(int64_t x) {
  using Number = gemmlowp::FixedPoint<int32_t, 3>;
  using Fraction = gemmlowp::FixedPoint<int32_t, 0>;
  constexpr int kNewtonSteps = 5;
  if (x <= 1) return {INT32_MAX, 0};

  // Each factor of 4 that brings x into [2^27, 2^29) halves the result.
  int shift = -11;
  for (; x >= 1 << 29; x /= 4) --shift;
  for (; x < 1 << 27; x *= 4) ++shift;

  const Number half_x =
      Number::FromRaw(RoundingShiftRight(static_cast<int32_t>(x / 2), 1));
  const Number three_halves = Number::FromDouble(1.5);
  Number root = Number::One();
  for (int step = 0; step < kNewtonSteps; ++step) {
    const Number cube = gemmlowp::Rescale<3>(root * root * root);
    root = gemmlowp::Rescale<3>(three_halves * root - half_x * cube);
  }
  root = root * Fraction::FromDouble(std::numbers::sqrt2 / 2);
  return {root.raw() << std::max(shift, 0), std::min(shift, 0)};
}

}  // namespace assay::reference
