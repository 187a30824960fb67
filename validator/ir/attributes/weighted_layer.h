#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_WEIGHTED_LAYER_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_WEIGHTED_LAYER_H_

#include <cstdint>

#include "validator/ir/node_view.h"

namespace assay {

// The operands that kConv, kTransposeConv, kFullyConnected, kMatMul and kGemm
// share.
inline constexpr int kLayerInput = 0;
inline constexpr int kLayerWeights = 1;
inline constexpr int kLayerBias = 2;

// Those kinds, and the integer ones, which have their weights there too.
constexpr bool HasWeights(OpKind kind) {
  return kind == OpKind::kConv || kind == OpKind::kTransposeConv ||
         kind == OpKind::kFullyConnected || kind == OpKind::kMatMul ||
         kind == OpKind::kGemm || kind == OpKind::kIntegerConv ||
         kind == OpKind::kIntegerMatMul;
}

// How such a layer computes.
enum class LayerArithmetic : uint8_t {
  kFloat,
  // Integer input, weights and output, each with its scales.
  kQuantized,
  // Integer weights between float input and output. Each run quantizes the
  // input to 8 bits.
  kHybrid,
  // Hybrid, with a scale for each block of weights.
  kBlockwise,
  // The integer sums are the output, and no scale takes part.
  kPlainInteger,
};

inline LayerArithmetic ArithmeticOf(const NodeView& layer) {
  const Tensor& weights = layer.input(kLayerWeights);
  if (kFloatTypes.contains(weights.dtype)) return LayerArithmetic::kFloat;
  if (kFloatTypes.contains(layer.input(kLayerInput).dtype)) {
    return weights.quantization.blocks ? LayerArithmetic::kBlockwise
                                       : LayerArithmetic::kHybrid;
  }
  return BitWidth(layer.output().dtype) >= 32 ? LayerArithmetic::kPlainInteger
                                              : LayerArithmetic::kQuantized;
}

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_WEIGHTED_LAYER_H_
