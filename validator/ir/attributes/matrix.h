#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_MATRIX_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_MATRIX_H_

#include "validator/ir/attributes/activation.h"

namespace assay {

// kFullyConnected: (input, weights [units, depth], bias?) -> output. The input
// is read as rows of `depth` elements.
struct FullyConnectedAttributes {
  Activation activation = Activation::kNone;
  // The output keeps the input's leading axes, and is not [rows, units].
  bool keep_rank = false;
  // With float input and integer weights, each row is quantized with a zero
  // point.
  bool asymmetric_inputs = false;
};

// kMatMul: (a, b) -> output, over the last two axes; the others broadcast.
struct MatMulAttributes {
  bool transpose_a = false;
  bool transpose_b = false;
  bool asymmetric_inputs = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_MATRIX_H_
