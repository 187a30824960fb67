#ifndef ASSAY_VALIDATOR_IR_MINIFLOAT_H_
#define ASSAY_VALIDATOR_IR_MINIFLOAT_H_

// The bit patterns of kMinifloatTypes.

#include <cstdint>

#include "validator/ir/data_type.h"

namespace assay {

// How a number becomes a minifloat.
struct MinifloatRounding {
  // Of the magnitude. A tie goes up.
  enum class Direction : uint8_t { kUp, kDown, kNearest };

  // What is out of range becomes the nearest finite value. Otherwise it becomes
  // infinity or NaN, if the type has either.
  bool saturate = true;
  // For float8_e8m0fnu, which also drops the sign. The other types round to
  // nearest, and ties to even.
  Direction power_of_two = Direction::kUp;
};

double DecodeMinifloat(DataType type, int code);
int EncodeMinifloat(DataType type, double value, MinifloatRounding rounding);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_MINIFLOAT_H_
