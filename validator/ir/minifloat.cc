#include "validator/ir/minifloat.h"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

// The codes that are not finite numbers.
enum class Specials : uint8_t {
  kNone,
  // The one past the largest number is NaN.
  kNan,
  // That one is infinity, and those after it are NaN.
  kInfinityAndNans,
  // What would be -0 is NaN.
  kNanForNegativeZero,
};

// A sign bit, an exponent and a mantissa, with subnormals.
struct Format {
  int mantissa_bits;
  // That of the least normal number.
  int least_exponent;
  int largest_code;
  Specials specials;
};

Format FormatOf(DataType type) {
  switch (type) {
    case DataType::kFloat4E2M1:
      return {1, 0, 0x7, Specials::kNone};
    case DataType::kFloat6E2M3:
      return {3, 0, 0x1f, Specials::kNone};
    case DataType::kFloat6E3M2:
      return {2, -2, 0x1f, Specials::kNone};
    case DataType::kFloat8E4M3:
      return {3, -6, 0x7e, Specials::kNan};
    case DataType::kFloat8E4M3Fnuz:
      return {3, -7, 0x7f, Specials::kNanForNegativeZero};
    case DataType::kFloat8E5M2:
      return {2, -14, 0x7b, Specials::kInfinityAndNans};
    default:
      return {2, -15, 0x7f, Specials::kNanForNegativeZero};
  }
}

int SignBit(DataType type) { return 1 << (BitWidth(type) - 1); }

// The code of a finite magnitude, were there no largest one.
int RoundMagnitude(const Format& format, double magnitude) {
  const int exponent = std::max(std::ilogb(magnitude), format.least_exponent);
  const double steps =
      std::nearbyint(std::ldexp(magnitude, format.mantissa_bits - exponent));
  return ((exponent - format.least_exponent) << format.mantissa_bits) +
         static_cast<int>(steps);
}

// float8_e8m0fnu is an exponent alone.
constexpr int kPowerBias = 127;
constexpr int kPowerNan = 0xff;

int EncodePowerOfTwo(double magnitude, MinifloatRounding rounding) {
  using enum MinifloatRounding::Direction;
  if (std::isnan(magnitude)) return kPowerNan;
  const double held = std::clamp(magnitude, 0x1p-127, 0x1p127);
  if (held != magnitude && !rounding.saturate) return kPowerNan;
  const int exponent = std::ilogb(held);
  const double mantissa = std::ldexp(held, -exponent);
  const bool up = (rounding.power_of_two == kUp && mantissa > 1) ||
                  (rounding.power_of_two == kNearest && mantissa >= 1.5);
  return kPowerBias + exponent + (up ? 1 : 0);
}

}  // namespace

double DecodeMinifloat(DataType type, int code) {
  if (type == DataType::kFloat8E8M0)
    return code == kPowerNan ? NAN : std::ldexp(1.0, code - kPowerBias);
  const Format format = FormatOf(type);
  if (format.specials == Specials::kNanForNegativeZero && code == SignBit(type))
    return NAN;
  const double sign = (code & SignBit(type)) != 0 ? -1 : 1;
  code &= SignBit(type) - 1;
  if (code > format.largest_code) {
    const bool infinite = format.specials == Specials::kInfinityAndNans &&
                          code == format.largest_code + 1;
    return std::copysign(infinite ? INFINITY : NAN, sign);
  }
  const int doublings = std::max((code >> format.mantissa_bits) - 1, 0);
  return std::ldexp(sign * (code - (doublings << format.mantissa_bits)),
                    format.least_exponent + doublings - format.mantissa_bits);
}

int EncodeMinifloat(DataType type, double value, MinifloatRounding rounding) {
  if (type == DataType::kFloat8E8M0)
    return EncodePowerOfTwo(std::abs(value), rounding);
  const Format format = FormatOf(type);
  const bool one_zero = format.specials == Specials::kNanForNegativeZero;
  const int sign = std::signbit(value) ? SignBit(type) : 0;
  const bool finite_only = format.specials == Specials::kNone;
  // A type without NaN takes -0 for it.
  if (std::isnan(value))
    return one_zero || finite_only ? SignBit(type) : sign | (SignBit(type) - 1);
  const bool saturate = rounding.saturate || finite_only;
  const int last = format.largest_code + (saturate ? 0 : 1);
  const int code =
      std::isinf(value)
          ? last
          : std::min(RoundMagnitude(format, std::abs(value)), last);
  return one_zero && code == 0 ? 0 : sign | code;
}

}  // namespace assay
