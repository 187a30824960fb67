// Included once for each target.
#if defined(ASSAY_BACKENDS_CPU_SIMD_FUNCTIONS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_BACKENDS_CPU_SIMD_FUNCTIONS_INL_H_
#undef ASSAY_BACKENDS_CPU_SIMD_FUNCTIONS_INL_H_
#else
#define ASSAY_BACKENDS_CPU_SIMD_FUNCTIONS_INL_H_
#endif

#include <cstddef>
#include <limits>
#include <numbers>

#include "backends/cpu/simd/vectors-inl.h"

// The functions that activations are made of. Each keeps a NaN. Coefficients
// are minimax fits with a relative error under 1e-7, the highest power first.

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE FloatVector All(float value) { return hn::Set(Floats(), value); }

template <size_t kCount>
HWY_INLINE FloatVector Polynomial(const float (&coefficients)[kCount],
                                  FloatVector x) {
  FloatVector sum = All(coefficients[0]);
  ASSAY_UNROLLED
  for (size_t i = 1; i < kCount; ++i)
    sum = hn::MulAdd(sum, x, All(coefficients[i]));
  return sum;
}

// Of x <= 0. Gives 0 in place of a subnormal number.
HWY_INLINE FloatVector Decay(FloatVector x) {
  constexpr float kSeries[] = {0.00829028368F, 0.0418980983F, 0.166676376F,
                               0.499991483F,   0.999999707F,  1};
  // Adding this rounds a number, and leaves it in the lowest bits with the bias
  // of a float's exponent.
  const FloatVector magic = All((3 << 22) + 127);
  const auto vanishes = x < All(-87);
  const FloatVector shifted =
      hn::MulAdd(x, All(std::numbers::log2e_v<float>), magic);
  const FloatVector doublings = shifted - magic;
  // The first part of ln 2 has few enough bits for its product to be exact.
  const FloatVector rest =
      hn::MulAdd(doublings, All(2.12194440e-4F),
                 hn::NegMulAdd(doublings, All(0.693359375F), x));
  const FloatVector power = hn::BitCast(
      Floats(),
      hn::ShiftLeft<23>(hn::BitCast(hn::ScalableTag<uint32_t>(), shifted)));
  return hn::IfThenZeroElse(vanishes, Polynomial(kSeries, rest) * power);
}

HWY_INLINE FloatVector Logistic(FloatVector x) {
  const FloatVector decay = Decay(hn::Neg(hn::Abs(x)));
  return hn::IfThenElse(x < All(0), decay, All(1)) / (All(1) + decay);
}

// x P(x^2) / Q(x^2), for an odd function that rounds to 1 from `end` on.
template <size_t kCount>
HWY_INLINE FloatVector OddRational(const float (&p)[kCount],
                                   const float (&q)[kCount], float end,
                                   FloatVector x) {
  const FloatVector square = x * x;
  const FloatVector ratio = x * Polynomial(p, square) / Polynomial(q, square);
  return hn::IfThenElse(square > All(end * end), hn::CopySignToAbs(All(1), x),
                        Limit(ratio, All(-1), All(1)));
}

HWY_INLINE FloatVector Tanh(FloatVector x) {
  constexpr float kP[] = {1.34198221e-08F, 2.06612627e-05F, 0.00349899608F,
                          0.133839803F, 1};
  constexpr float kQ[] = {7.80472944e-07F, 0.000329103838F, 0.0258902064F,
                          0.467173018F, 1};
  return OddRational(kP, kQ, 9, x);
}

HWY_INLINE FloatVector Erf(FloatVector x) {
  constexpr float kP[] = {2.05008582e-06F, 0.000284883428F, 0.00376563986F,
                          0.0527487945F,   0.190406975F,    1.12837915F};
  constexpr float kQ[] = {3.80917367e-05F, 0.00116254141F, 0.0149692623F,
                          0.114109326F,    0.502076529F,   1};
  return OddRational(kP, kQ, 3.92F, x);
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
