#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVERSION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_CONVERSION_H_

#include <cstdint>

namespace assay {

// These take one input, have no attributes, and convert to the type and the
// quantization that their output declares:
// - kCast converts stored values and ignores scales.
// - kBitcast keeps the bytes. A narrower type adds a last axis, and a wider one
//   consumes it.
// - kQuantize takes float32, or quantized values that it rescales.
// - kDequantize takes quantized values or a narrow float, and gives float32.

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
