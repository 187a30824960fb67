#ifndef ASSAY_BACKENDS_REFERENCE_REAL_FUNCTIONS_H_
#define ASSAY_BACKENDS_REFERENCE_REAL_FUNCTIONS_H_

#include <algorithm>
#include <cmath>
#include <numbers>

#include "validator/ir/attributes/elementwise.h"

namespace assay::reference {

// Real is float or double.
template <typename Real>
Real ApplyReal(const UnaryAttributes& attributes, Real x) {
  using enum UnaryFunction;
  constexpr Real kHalf = 0.5;
  constexpr Real kSqrtHalf = std::numbers::sqrt2 / 2;
  constexpr Real kSqrtTwoOverPi =
      std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  constexpr Real kGeluCubic = 0.044715;
  switch (attributes.function) {
    case kRelu:
      return std::max<Real>(x, 0);
    case kRelu6:
      return std::clamp<Real>(x, 0, 6);
    case kReluN1To1:
      return std::clamp<Real>(x, -1, 1);
    case kRelu0To1:
      return std::clamp<Real>(x, 0, 1);
    case kLeakyRelu:
      return x > 0 ? x : x * attributes.alpha;
    case kElu:
      return x < 0 ? std::expm1(x) : x;
    case kGelu:
      return kHalf * x * std::erfc(-x * kSqrtHalf);
    case kGeluTanh:
      return kHalf * x *
             (1 + std::tanh(kSqrtTwoOverPi * (x + kGeluCubic * x * x * x)));
    case kHardSwish:
      return x * std::clamp<Real>(x + 3, 0, 6) / 6;
    case kLogistic:
      return 1 / (1 + std::exp(-x));
    case kTanh:
      return std::tanh(x);
    case kAbs:
      return std::abs(x);
    case kNeg:
      return -x;
    case kExp:
      return std::exp(x);
    case kLog:
      return std::log(x);
    case kSqrt:
      return std::sqrt(x);
    case kRsqrt:
      return 1 / std::sqrt(x);
    case kSquare:
      return x * x;
    case kSin:
      return std::sin(x);
    case kCos:
      return std::cos(x);
    case kCeil:
      return std::ceil(x);
    case kFloor:
      return std::floor(x);
    case kRound:
      return std::nearbyint(x);
    case kSign:
      return std::isnan(x) ? x : (x > 0) - (x < 0);
    case kLogicalNot:
      return x == 0;
  }
  return x;
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_REAL_FUNCTIONS_H_
