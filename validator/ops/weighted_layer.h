#ifndef ASSAY_VALIDATOR_OPS_WEIGHTED_LAYER_H_
#define ASSAY_VALIDATOR_OPS_WEIGHTED_LAYER_H_

// The checks that convolutions and matrix products share.

#include <span>

#include "absl/status/status.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ops/op_context.h"

namespace assay {

// What an operator takes with one type of input.
struct LayerForm {
  DataType input;
  TypeSet weights;
  // The weights that may have a zero point other than 0, if they have only one.
  TypeSet asymmetric_weights = {};
  // What the output may be, apart from the input's type.
  TypeSet other_outputs = {};
};

// The types of input, weights and output are one of `forms`, and each has the
// scales that its arithmetic needs. `channel_axis` is the axis of the weights
// that counts output channels.
absl::Status CheckLayerForm(const OpContext& op,
                            std::span<const LayerForm> forms, int channel_axis);

// A bias that is there has one element for each output channel: op/bias.
absl::Status CheckBiasLength(const OpContext& op, int bias, int weights,
                             Dim channels);

// After CheckLayerForm(): op/bias and op/bias-scale. `sum_type` is the node's
// attribute.
absl::Status CheckLayerBias(OpContext& op, Dim channels, DataType sum_type);

// The residual of an Epilogue, if there is one, has the output's shape.
absl::Status CheckLayerResidual(const OpContext& op, const Dims& output);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_WEIGHTED_LAYER_H_
