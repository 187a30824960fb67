#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_LINEAR_QUANTIZATION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_LINEAR_QUANTIZATION_H_

// Quantization whose scales and zero points are operands. A stored value q
// stands for (q - zero point) * scale. An absent zero point is 0. On the way to
// an integer, ties round to even and the result saturates.

#include <cstdint>

#include "validator/ir/data_type.h"

namespace assay {

// kQuantizeLinear and kDequantizeLinear: (input, scale, zero point?) -> output,
// of the input's shape and the type that it declares. The stored values are
// integers or minifloats.
//
// Without blocks, scale and zero point have one element, or one for each index
// of `axis`. With them, they have the input's shape but for one index of `axis`
// to each block.
struct LinearQuantizationAttributes {
  enum Operand : uint8_t { kInput, kScale, kZeroPoint };

  // May be negative. Ignored for one scale without blocks.
  int32_t axis = 1;
  // 0 for no blocks. The last one may be shorter.
  int32_t block_size = 0;

  // Of kQuantizeLinear: the one of kFloatTypes that it divides in.
  DataType precision = DataType::kFloat32;
  // See MinifloatRounding.
  bool saturate = true;
};

// kDynamicQuantize: (float32 input) -> (uint8 output, scale, zero point). The
// last two are scalars that map the range of the input and 0 to [0, 255].

// The operands of kIntegerConv, which has ConvAttributes, and of
// kIntegerMatMul, which has MatMulAttributes and transposes nothing. Both sum
// products of 8-bit values less their zero points in int32, which wraps.
// Without scales, that is the output. With them, the output stores float(sum +
// bias) * (input scale * weight scale / output scale), all in float32. A
// kIntegerMatMul with scales also takes and gives minifloats.
//
// Each scale and zero point may have one element. Those of a filter may have
// one for each output channel. Those of a product's input [..., m, k] may have
// shape [..., m, 1], and those of its weights [..., k, n] shape [..., 1, n];
// for one matrix, also [m] and [n].
struct IntegerLayerOperands {
  enum Operand : uint8_t {
    kInput,
    kWeights,
    // Each of these two is optional.
    kInputZeroPoint,
    kWeightZeroPoint,
    // All or none of these four.
    kInputScale,
    kWeightScale,
    kOutputScale,
    kOutputZeroPoint,
    // Optional, with scales: an int32 for each channel or column.
    kBias,
  };
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_LINEAR_QUANTIZATION_H_
