#include "backends/cpu/simd/unary.h"

#include <algorithm>
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/unary.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"
#include "hwy/contrib/math/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

using V = FloatVector;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE V All(float value) { return hn::Set(Floats(), value); }

// Highway's function is defined only up to where float overflows.
HWY_INLINE V Exp(V x) {
  const V result = hn::Exp(Floats(), hn::Clamp(x, All(-105), All(89)));
  return hn::IfThenElse(hn::IsNaN(x), x, result);
}

HWY_INLINE V Logistic(V x) { return All(1) / (All(1) + Exp(hn::Neg(x))); }

HWY_INLINE V Tanh(V x) {
  return hn::IfThenElse(hn::IsNaN(x), x,
                        hn::Tanh(Floats(), hn::Clamp(x, All(-10), All(10))));
}

// (1 + tanh(y)) / 2 is the logistic function of 2y.
HWY_INLINE V GeluTanh(V x) {
  constexpr float kFactor = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * Logistic(All(kFactor) * hn::MulAdd(All(0.044715F) * x, x * x, x));
}

void Map(UnaryAttributes attributes, const float* input, int64_t count,
         float* output) {
  const Floats d;
  const auto apply = [=](auto function) HWY_ATTR {
    ForEachVector(count, [=](auto access, int64_t i) HWY_ATTR {
      access.Store(function(access.Load(d, input + i)), d, output + i);
    });
  };
  const auto clamp = [=](float min, float max) HWY_ATTR {
    apply([=](V x) HWY_ATTR { return Limit(x, All(min), All(max)); });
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
      return apply([=](V x) HWY_ATTR {
        return hn::IfThenElse(x > All(0), x, x * All(attributes.alpha));
      });
    case kHardSwish:
      return apply([](V x) HWY_ATTR {
        return x * Limit(x + All(3), All(0), All(6)) * All(1.0F / 6);
      });
    case kLogistic:
      return apply([](V x) HWY_ATTR { return Logistic(x); });
    case kTanh:
      return apply([](V x) HWY_ATTR { return Tanh(x); });
    case kGeluTanh:
      return apply([](V x) HWY_ATTR { return GeluTanh(x); });
    case kExp:
      return apply([](V x) HWY_ATTR { return Exp(x); });
    case kAbs:
      return apply([](V x) HWY_ATTR { return hn::Abs(x); });
    case kNeg:
      return apply([](V x) HWY_ATTR { return hn::Neg(x); });
    case kSqrt:
      return apply([](V x) HWY_ATTR { return hn::Sqrt(x); });
    case kRsqrt:
      return apply([](V x) HWY_ATTR { return All(1) / hn::Sqrt(x); });
    default:
      return apply([](V x) HWY_ATTR { return x * x; });
  }
}

void SoftmaxRow(float beta, const float* input, int64_t width, float* output) {
  const Floats d;
  V largest = All(std::numeric_limits<float>::lowest());
  ForEachVectorOnce(width, [&](auto access, int64_t i) HWY_ATTR {
    largest = Greater(largest, access.Or(access.Load(d, input + i), largest));
  });
  largest = hn::MaxOfLanes(d, largest);
  V sum = All(0);
  ForEachVectorOnce(width, [&](auto access, int64_t i) HWY_ATTR {
    const V power = Exp((access.Load(d, input + i) - largest) * All(beta));
    access.Store(power, d, output + i);
    sum += access.Or(power, All(0));
  });
  const V share = All(1) / hn::SumOfLanes(d, sum);
  ForEachVectorOnce(width, [&](auto access, int64_t i) HWY_ATTR {
    access.Store(access.Load(d, output + i) * share, d, output + i);
  });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

bool CanMapFloats(UnaryFunction function) {
  using enum UnaryFunction;
  constexpr UnaryFunction kMapped[] = {
      kRelu,      kRelu6,    kReluN1To1, kRelu0To1, kLeakyRelu,
      kHardSwish, kLogistic, kTanh,      kGeluTanh, kExp,
      kAbs,       kNeg,      kSqrt,      kRsqrt,    kSquare};
  return std::ranges::count(kMapped, function) > 0;
}

void MapFloats(Target target, UnaryAttributes attributes, const float* input,
               int64_t count, float* output) {
  ASSAY_FOR_TARGET(target, Map)(attributes, input, count, output);
}

void Softmax(Target target, float beta, const float* input, int64_t rows,
             int64_t width, float* output) {
  for (int64_t start = 0; start < rows * width; start += width) {
    ASSAY_FOR_TARGET(target, SoftmaxRow)(beta, input + start, width,
                                         output + start);
  }
}

}  // namespace assay::cpu
#endif
