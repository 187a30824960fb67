#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_MATRIX_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_MATRIX_H_

#include "validator/ir/attributes/activation.h"
#include "validator/ir/attributes/epilogue.h"
#include "validator/ir/data_type.h"

namespace assay {

// kFullyConnected: (input, weights [units, depth], bias?, residual?) -> output.
// The input is read as rows of `depth` elements.
struct FullyConnectedAttributes {
  // Any function with float input and integer weights, and otherwise a clamp.
  Activation activation = Activation::kNone;
  // The output keeps the input's leading axes, and is not [rows, units].
  bool keep_rank = false;
  // With float input and integer weights, each row is quantized with a zero
  // point.
  bool asymmetric_inputs = false;
  // The uint8 weights lie in tiles of kShuffledUnits by kShuffledDepth, with
  // their top bits flipped. The output is int16.
  bool shuffled_weights = false;
  // What int16 products are summed in, unless the type of the bias decides.
  DataType sum_type = DataType::kUnknown;
  // The weights are [depth, units], so that a transform need not copy those of
  // a kMatMul. Not with shuffled weights or blocks of scales.
  bool transposed_weights = false;
  Epilogue epilogue;
};

inline constexpr int kShuffledUnits = 4;
inline constexpr int kShuffledDepth = 16;

// kMatMul: (a, b) -> output, over the last two axes; the others broadcast. An
// output of 32 or 64-bit integers holds the plain sums of the stored values,
// which wrap.
struct MatMulAttributes {
  bool transpose_a = false;
  bool transpose_b = false;
  bool asymmetric_inputs = false;
  // Operands have any rank from 1 on, and not 2 to 5. A vector is one row as
  // `a` and one column as `b`, is never transposed, and adds no axis to the
  // output.
  bool any_rank = false;
};

// kGemm: (a, b, c?) -> alpha * a * b + beta * c, where `b` is a matrix and `c`
// broadcasts to the product. So is `a`, unless the product has `any_rank`. With
// a beta of 0, `c` is not read.
struct GemmAttributes {
  MatMulAttributes product;
  float alpha = 1;
  float beta = 1;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_MATRIX_H_
