#include "backends/cpu/simd/unary.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/unary.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/functions-inl.h"
#include "hwy/contrib/math/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

using V = FloatVector;

template <class Function>
HWY_INLINE void Apply(const float* input, int64_t count, float* output,
                      const Function& function) {
  const Floats d;
  // One call of `function` serves whole vectors and the rest alike.
  HWY_UNROLL(1)
  for (int64_t i = 0; i < count; i += kLanes) {
    const int64_t room = count - i;
    const V x = HWY_LIKELY(room >= kLanes) ? hn::LoadU(d, input + i)
                                           : Part{room}.Load(d, input + i);
    StoreUpTo(function(x), d, output + i, room);
  }
}

// Lane by lane, for the rare vector that leaves a fast function's domain.
template <class Function>
HWY_NOINLINE V Slowly(V x, const Function& function) {
  float lanes[kLanes];
  hn::StoreU(x, Floats(), lanes);
  for (float& lane : lanes) lane = function(lane);
  return hn::LoadU(Floats(), lanes);
}

// Highway's functions are defined only on part of the floats.

HWY_INLINE V KeepNan(V x, V result) {
  return hn::IfThenElse(hn::IsNaN(x), x, result);
}

HWY_INLINE V Exp(V x) {
  return KeepNan(x, hn::Exp(Floats(), hn::Clamp(x, All(-105), All(89))));
}

// Of x < 0.
HWY_INLINE V Expm1(V x) {
  return hn::Expm1(Floats(), hn::Clamp(x, All(-20), All(0)));
}

HWY_INLINE V Log(V x) {
  const auto is_usual = hn::And(x > All(0), x < All(kInfinity));
  const V rest = hn::IfThenElse(x == All(0), All(-kInfinity), hn::Sqrt(x));
  const V result = hn::Log(Floats(), hn::IfThenElse(is_usual, x, All(1)));
  return HWY_LIKELY(hn::AllTrue(Floats(), is_usual))
             ? result
             : hn::IfThenElse(is_usual, result, rest);
}

HWY_INLINE V Softplus(V x) {
  return Greater(x, All(0)) +
         hn::Log1p(Floats(), hn::IfThenZeroElse(hn::IsNaN(x),
                                                Decay(hn::Neg(hn::Abs(x)))));
}

HWY_INLINE bool IsSmallAngle(V x) {
  return hn::AllTrue(Floats(), hn::Abs(x) < All(1000));
}

// (1 + tanh(y)) / 2 is the logistic function of 2y.
HWY_INLINE V GeluTanh(V x) {
  constexpr float kFactor = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * Logistic(All(kFactor) * hn::MulAdd(All(0.044715F) * x, x * x, x));
}

void Clamp(float low, float high, const float* input, int64_t count,
           float* output) {
  Apply(input, count, output,
        [=](V x) ASSAY_INLINED { return Limit(x, All(low), All(high)); });
}

// False for a function that it lacks.
bool Map(UnaryAttributes attributes, const float* input, int64_t count,
         float* output) {
  const Floats d;
  const V alpha = All(attributes.alpha);
  const V beta = All(attributes.beta);
  const auto apply = [=](auto function) ASSAY_INLINED {
    Apply(input, count, output, function);
    return true;
  };
  const auto clamp = [=](float low, float high) HWY_ATTR {
    Clamp(low, high, input, count, output);
    return true;
  };
  using enum UnaryFunction;
  switch (attributes.function) {
    case kRelu:
      return clamp(0, kInfinity);
    case kRelu6:
      return clamp(0, 6);
    case kReluN1To1:
      return clamp(-1, 1);
    case kRelu0To1:
      return clamp(0, 1);
    case kLeakyRelu:
      return apply([=](V x) ASSAY_INLINED {
        return hn::IfThenElse(x > All(0), x, x * alpha);
      });
    case kElu:
    case kSelu:
      return apply([=, gain = attributes.function == kSelu ? beta : All(1)](
                       V x) ASSAY_INLINED {
        return gain * hn::IfThenElse(x < All(0), alpha * Expm1(x), x);
      });
    case kThresholdedRelu:
      return apply(
          [=](V x) ASSAY_INLINED { return hn::IfThenElseZero(x > alpha, x); });
    case kHardSigmoid:
      return apply([=](V x) ASSAY_INLINED {
        return Limit(hn::MulAdd(alpha, x, beta), All(0), All(1));
      });
    case kHardSwish:
      return apply([](V x) ASSAY_INLINED {
        return x * Limit(x + All(3), All(0), All(6)) * All(1.0F / 6);
      });
    case kLogistic:
      return apply([](V x) ASSAY_INLINED { return Logistic(x); });
    case kSwish:
      return apply([=](V x) ASSAY_INLINED { return x * Logistic(alpha * x); });
    case kTanh:
      return apply([](V x) ASSAY_INLINED { return Tanh(x); });
    case kErf:
      return apply([](V x) ASSAY_INLINED { return Erf(x); });
    case kGelu:
      return apply([](V x) ASSAY_INLINED {
        return x * hn::MulAdd(Erf(x * All(std::numbers::sqrt2 / 2)), All(0.5),
                              All(0.5));
      });
    case kGeluTanh:
      return apply([](V x) ASSAY_INLINED { return GeluTanh(x); });
    case kSoftplus:
      return apply([](V x) ASSAY_INLINED { return Softplus(x); });
    case kMish:
      return apply([](V x) ASSAY_INLINED { return x * Tanh(Softplus(x)); });
    case kSoftsign:
      return apply([](V x) ASSAY_INLINED { return x / (All(1) + hn::Abs(x)); });
    case kExp:
      return apply([](V x) ASSAY_INLINED { return Exp(x); });
    case kLog:
      return apply([](V x) ASSAY_INLINED { return Log(x); });
    case kSin:
      return apply([d](V x) ASSAY_INLINED {
        return IsSmallAngle(x) ? hn::Sin(d, x) : Slowly(x, sinf);
      });
    case kCos:
      return apply([d](V x) ASSAY_INLINED {
        return IsSmallAngle(x) ? hn::Cos(d, x) : Slowly(x, cosf);
      });
    case kAtan:
      return apply([d](V x)
                       ASSAY_INLINED { return KeepNan(x, hn::Atan(d, x)); });
    case kAbs:
      return apply([](V x) ASSAY_INLINED { return hn::Abs(x); });
    case kNeg:
      return apply([](V x) ASSAY_INLINED { return hn::Neg(x); });
    case kReciprocal:
      return apply([](V x) ASSAY_INLINED { return All(1) / x; });
    case kSqrt:
      return apply([](V x) ASSAY_INLINED { return hn::Sqrt(x); });
    case kRsqrt:
      return apply([](V x) ASSAY_INLINED { return All(1) / hn::Sqrt(x); });
    case kSquare:
      return apply([](V x) ASSAY_INLINED { return x * x; });
    case kFloor:
      return apply([](V x) ASSAY_INLINED { return hn::Floor(x); });
    case kCeil:
      return apply([](V x) ASSAY_INLINED { return hn::Ceil(x); });
    case kRound:
      return apply([](V x) ASSAY_INLINED { return hn::Round(x); });
    case kSign:
      return apply([](V x) ASSAY_INLINED {
        return KeepNan(
            x, hn::IfThenZeroElse(x == All(0), hn::CopySignToAbs(All(1), x)));
      });
    default:
      return false;
  }
}

void Raise(float exponent, const float* input, int64_t count, float* output) {
  if (exponent == 2)
    return Apply(input, count, output, [](V x) ASSAY_INLINED { return x * x; });
  if (exponent == 3)
    return Apply(input, count, output,
                 [](V x) ASSAY_INLINED { return x * x * x; });
  // A logarithm's error grows with the exponent.
  const bool is_moderate = std::abs(exponent) <= 4 && exponent != 0;
  const V of_zero = All(std::pow(0.0F, exponent));
  Apply(input, count, output, [=](V x) ASSAY_INLINED {
    const auto is_zero =
        hn::RebindMask(Floats(), hn::BitCast(Ints(), x) == hn::Zero(Ints()));
    if (!is_moderate ||
        !hn::AllTrue(Floats(),
                     hn::Or(is_zero, hn::And(x > All(0), x < All(kInfinity)))))
      return Slowly(
          x, [=](float base) HWY_ATTR { return std::pow(base, exponent); });
    if (exponent == 0.5F) return hn::Sqrt(x);
    return hn::IfThenElse(
        is_zero, of_zero,
        Exp(All(exponent) *
            hn::Log(Floats(), hn::IfThenElse(is_zero, All(1), x))));
  });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

bool CanMapFloats(UnaryFunction function) {
  return HWY_STATIC_DISPATCH(Map)({function}, nullptr, 0, nullptr);
}

void MapFloats(Target target, UnaryAttributes attributes, const float* input,
               int64_t count, float* output) {
  ASSAY_FOR_TARGET(target, Map)(attributes, input, count, output);
}

void ClampFloats(Target target, float low, float high, const float* input,
                 int64_t count, float* output) {
  ASSAY_FOR_TARGET(target, Clamp)(low, high, input, count, output);
}

void RaiseFloats(Target target, float exponent, const float* input,
                 int64_t count, float* output) {
  ASSAY_FOR_TARGET(target, Raise)(exponent, input, count, output);
}

}  // namespace assay::cpu
#endif
