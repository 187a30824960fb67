#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_EPILOGUE_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_EPILOGUE_H_

#include <limits>
#include <optional>

#include "validator/ir/attributes/elementwise.h"

namespace assay {

// An optional operand of a kConv or a kFullyConnected, with the output's shape.
// Like the others, it does not share memory with the output.
inline constexpr int kLayerResidual = 3;

// Work on the result of a kConv or a kFullyConnected that transforms move into
// the node. No importer sets it. A float32 output is, in this order:
//
//   function(clamp(activation(sum + bias + residual), min, max))
//
// So to fuse an addition, append its other operand at kLayerResidual (after a
// kNoTensor if there is no bias), provided that the node has no activation,
// clamp or function yet. A quantized output takes the clamp and
// `rescales_in_float`, and other types take nothing.
struct Epilogue {
  // Real values, with min <= max.
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
  // Any function from floats to floats, such as kGelu, kHardSwish or kSwish.
  std::optional<UnaryAttributes> function;
  // An 8-bit output rounds as that of a kIntegerConv does, and not twice in
  // fixed point.
  bool rescales_in_float = false;

  bool clamps() const { return min > Epilogue().min || max < Epilogue().max; }
  bool empty() const { return !clamps() && !function && !rescales_in_float; }
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_EPILOGUE_H_
