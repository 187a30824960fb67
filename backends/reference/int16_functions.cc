#include "backends/reference/int16_functions.h"

#include <algorithm>
#include <cmath>

#include "backends/reference/quantized_math.h"
#include "validator/ops/scaled_forms.h"

namespace assay::reference {
namespace {

constexpr int kLastKnot = 255;

// The logistic function at steps of 1/24, in units of 2^-16. Each knot is moved
// by half of what the straight piece after it misses at its middle.
const std::array<int32_t, kLastKnot + 1>& LogisticKnots() {
  static const auto kKnots = [] {
    const auto exact = [](double i) { return 65536 / (1 + std::exp(-i / 24)); };
    std::array<int32_t, kLastKnot + 1> knots;
    for (int i = 0; i < kLastKnot; ++i) {
      const double miss = (exact(i) + exact(i + 1)) / 2 - exact(i + 0.5);
      knots[i] = std::lround(exact(i) - miss / 2);
    }
    knots[kLastKnot] = UINT16_MAX;
    return knots;
  }();
  return kKnots;
}

}  // namespace

template <typename Real>
void Int16Table::Fit(absl::FunctionRef<Real(Real)> function, Real first,
                     Real last, Real gain) {
  const Real width = (last - first) / kPieces;
  const auto steps = [&](Real x) { return function(x) * gain; };
  const IntegerRange range = {INT16_MIN, INT16_MAX};
  for (int i = 0; i < kPieces; ++i) {
    const Real start = first + i * width;
    const Real knot = std::round(steps(start));
    const Real miss = std::round((knot + steps(first + (i + 1) * width)) / 2) -
                      std::round(steps(start + width / 2));
    knots_[i] = SaturateToRange(
        std::isfinite(miss) ? knot - std::round(miss / 2) : knot, range);
  }
  knots_[kPieces] = SaturateToRange(std::round(steps(last)), range);
}

Int16Table::Int16Table(absl::FunctionRef<float(float)> function,
                       const Quantization& input, const Quantization& output) {
  const auto real = [](const Quantization& quantization, int32_t stored) {
    return quantization.scale() * (stored - quantization.zero_point());
  };
  Fit(function, real(input, INT16_MIN), real(input, INT16_MAX),
      65536 / (real(output, INT16_MAX) - real(output, INT16_MIN)));
}

Int16Table::Int16Table(absl::FunctionRef<double(double)> function, double first,
                       double last) {
  Fit(function, first, last, 32768.0);
}

int32_t Int16Table::operator()(int32_t x) const {
  const int piece = kPieces / 2 + (x >> 7);
  const int32_t rise = knots_[piece + 1] - knots_[piece];
  return knots_[piece] + ((rise * (x & 127) + 64) >> 7);
}

Int16Sigmoid::Int16Sigmoid(float input_scale, bool tanh) : tanh_(tanh) {
  const int exponent = PowerOfTwoExponent(input_scale).value_or(0);
  const bool snaps = exponent == -12 || (tanh && exponent == -11);
  double multiplier = (snaps ? std::exp2(exponent) : input_scale) * 3 * 4096;
  for (; multiplier <= INT16_MAX / 2.0 && shift_ <= 30; ++shift_)
    multiplier *= 2;
  multiplier_ = SaturateToRange(multiplier, {0, INT32_MAX});
}

int32_t Int16Sigmoid::operator()(int32_t x) const {
  const int64_t scaled =
      (x * multiplier_ + ((int64_t{1} << shift_) >> 1)) >> shift_;
  // tanh(x) = 2 * logistic(2 * x) - 1, so its pieces are half as wide.
  const int bits = tanh_ ? 8 : 9;
  const int64_t piece = std::abs(scaled) >> bits;
  const int32_t within = std::abs(scaled) & ((1 << bits) - 1);
  const auto& knots = LogisticKnots();
  // Of the magnitude, in units of 2^-(16 + bits).
  const int32_t logistic =
      piece >= kLastKnot
          ? (tanh_ ? UINT16_MAX : UINT16_MAX - 1) << bits
          : (knots[piece] << bits) + within * (knots[piece + 1] - knots[piece]);

  const int32_t one = 1 << (16 + bits);
  const int32_t mirrored = scaled >= 0 ? logistic : one - logistic - 1;
  return tanh_ ? (mirrored - one / 2 + (1 << 7)) >> 8
               : (mirrored + (1 << 9)) >> 10;
}

}  // namespace assay::reference
