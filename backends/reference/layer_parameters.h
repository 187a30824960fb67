#ifndef ASSAY_BACKENDS_REFERENCE_LAYER_PARAMETERS_H_
#define ASSAY_BACKENDS_REFERENCE_LAYER_PARAMETERS_H_

// What every backend needs to compute a kConv, kTransposeConv, kFullyConnected
// or kMatMul node as the reference does. See also ArithmeticOf().

#include <algorithm>
#include <cstdint>
#include <vector>

#include "backends/reference/quantized_math.h"
#include "validator/ir/attributes/activation.h"
#include "validator/ir/attributes/epilogue.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ir/node_view.h"

namespace assay::reference {

Activation LayerActivation(const NodeView& layer);
// Empty for the kinds that have none.
Epilogue LayerEpilogue(const NodeView& layer);
bool HasResidual(const NodeView& layer);
// What the activation and then the epilogue clamp a real result to.
FloatRange LayerClamp(const NodeView& layer);

// How a quantized layer turns the sum of (input - zero point) * (weight - zero
// point), plus the bias, into a stored value.
struct Requantization {
  int32_t Apply(int64_t sum, int64_t channel) const {
    return static_cast<int32_t>(
        std::clamp(Steps(sum, channel) + zero_point, clamp.min, clamp.max));
  }
  int64_t Steps(int64_t sum, int64_t channel) const;

  // One for each output channel.
  std::vector<Multiplier> multipliers;
  // These take their place if the epilogue `rescales_in_float`.
  std::vector<float> scales;
  int32_t zero_point = 0;
  IntegerRange clamp = {};
  // The sums have 64 bits. Otherwise they wrap around at 32.
  bool wide_sums = false;
};

Requantization RequantizationOf(const NodeView& layer, int64_t channels);

// Whether a hybrid layer's input gets a zero point: see QuantizeRow(). A row is
// one image of a convolution's batch, or one row of a matrix. The result is
// sum * (row scale * weight scale) + bias, where uint8 weights count as int8.
// `groups` is that of a kConv.
bool HasAsymmetricRows(const NodeView& layer, int64_t groups = 1);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_LAYER_PARAMETERS_H_
