#ifndef ASSAY_BACKENDS_REFERENCE_REAL_FUNCTIONS_H_
#define ASSAY_BACKENDS_REFERENCE_REAL_FUNCTIONS_H_

#include <algorithm>
#include <cmath>
#include <numbers>

#include "validator/ir/attributes/elementwise.h"

namespace assay::reference {

// Does not overflow for a large x.
template <typename Real>
Real Softplus(Real x) {
  return std::max<Real>(x, 0) + std::log1p(std::exp(-std::abs(x)));
}

// Real is float or double.
template <typename Real>
Real ApplyReal(const UnaryAttributes& attributes, Real x) {
  using enum UnaryFunction;
  constexpr Real kHalf = 0.5;
  constexpr Real kSqrtHalf = std::numbers::sqrt2 / 2;
  constexpr Real kSqrtTwoOverPi =
      std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  constexpr Real kGeluCubic = 0.044715;
  const Real alpha = attributes.alpha;
  const Real beta = attributes.beta;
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
      return x > 0 ? x : x * alpha;
    case kElu:
      return x < 0 ? alpha * std::expm1(x) : x;
    case kSelu:
      return beta * (x < 0 ? alpha * std::expm1(x) : x);
    case kCelu:
      return x < 0 ? alpha * std::expm1(x / alpha) : x;
    case kThresholdedRelu:
      return x > alpha ? x : 0;
    case kShrink:
      if (x < -alpha) return x + beta;
      return x > alpha ? x - beta : 0;
    case kGelu:
      return kHalf * x * std::erfc(-x * kSqrtHalf);
    case kGeluTanh:
      return kHalf * x *
             (1 + std::tanh(kSqrtTwoOverPi * (x + kGeluCubic * x * x * x)));
    case kHardSigmoid:
      return std::clamp<Real>(alpha * x + beta, 0, 1);
    case kHardSwish:
      return x * std::clamp<Real>(x + 3, 0, 6) / 6;
    case kSwish:
      return x / (1 + std::exp(-alpha * x));
    case kMish:
      return x * std::tanh(Softplus(x));
    case kSoftplus:
      return Softplus(x);
    case kSoftsign:
      return x / (1 + std::abs(x));
    case kLogistic:
      return 1 / (1 + std::exp(-x));
    case kTanh:
      return std::tanh(x);
    case kAbs:
      return std::abs(x);
    case kNeg:
      return -x;
    case kReciprocal:
      return 1 / x;
    case kExp:
      return std::exp(x);
    case kExpm1:
      return std::expm1(x);
    case kLog:
      return std::log(x);
    case kLog1p:
      return std::log1p(x);
    case kErf:
      return std::erf(x);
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
    case kTan:
      return std::tan(x);
    case kAsin:
      return std::asin(x);
    case kAcos:
      return std::acos(x);
    case kAtan:
      return std::atan(x);
    case kSinh:
      return std::sinh(x);
    case kCosh:
      return std::cosh(x);
    case kAsinh:
      return std::asinh(x);
    case kAcosh:
      return std::acosh(x);
    case kAtanh:
      return std::atanh(x);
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
    case kIsNan:
      return std::isnan(x);
    case kIsInf:
      return std::isinf(x) && (x > 0 ? attributes.detects_positive
                                     : attributes.detects_negative);
    case kBitwiseNot:
      break;
  }
  return x;
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_REAL_FUNCTIONS_H_
