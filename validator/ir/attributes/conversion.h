#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVERSION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVERSION_H_

#include <cstdint>

#include "validator/ir/minifloat.h"

namespace assay {

// These take one input, have no attributes, and convert to the type and the
// quantization that their output declares:
// - kBitcast keeps the bytes. A narrower type adds a last axis, and a wider one
//   consumes it.
// - kQuantize takes float32, or quantized values that it rescales.
// - kDequantize takes quantized values or a narrow float, and gives float32.

// kCast: (input, ignored?) -> output, of the type that it declares. Converts
// stored values and ignores scales. An integer wraps around, and a real that
// becomes one rounds toward 0 and saturates. For strings see numerals.h.
struct CastAttributes {
  MinifloatRounding minifloats;
  // A real on its way to an integer of under 32 bits saturates to int32 only,
  // and then wraps. For a packed type it rounds to nearest, ties away from 0.
  bool narrow_integers_wrap = false;
};

// kFakeQuantize: (input) -> output, both float32. Rounds to the nearest of
// 2^bits levels that span about [min, max] and include 0.
struct FakeQuantizeAttributes {
  float min = 0;
  float max = 0;
  int32_t bits = 8;
  // The lowest level is left out.
  bool narrow_range = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVERSION_H_
