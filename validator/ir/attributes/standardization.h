#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_STANDARDIZATION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_STANDARDIZATION_H_

// Each kind here divides its input into groups, takes each group's mean from
// its elements and divides them by its standard deviation. The output has the
// input's shape. Operands are floats, not all of one width.

#include <cstdint>
#include <vector>

namespace assay {

// kBatchNorm: (input [N,C,...], scale [C], bias [C], mean [C], variance [C]) ->
// (input - mean) / sqrt(variance + epsilon) * scale + bias. An input of rank 1
// has one channel.
//
// Optional further outputs, each [C]: the running mean and variance, then the
// mean and the 1 / sqrt(variance + epsilon) that were applied.
struct BatchNormAttributes {
  float epsilon = 0;
  // Applies the input's own mean and variance, and moves the given ones towards
  // them.
  bool training = false;
  // The share of the given mean and variance in the running ones.
  float momentum = 0;
  // Each [C] above is the input's shape without N.
  bool per_element = false;
};

// kGroupNorm: (input [N,C,...], scale, bias) -> output. A group is a run of
// channels of one sample. Scale and bias each hold one element for each
// channel, one for each group, or one in all.
struct GroupNormAttributes {
  float epsilon = 0;
  // 0 makes each channel a group.
  int32_t groups = 0;
  // Scale and bias should be [groups] and not [C].
  bool scales_groups = false;
};

// kLayerNorm: (input, optional scale, optional bias) -> output. A group spans
// the axes from `axis` to the last. Scale and bias broadcast to the input.
//
// Optional further outputs, with an extent of 1 on those axes: the mean, and
// 1 / sqrt(variance + epsilon). Each output has the type that it declares.
struct LayerNormAttributes {
  float epsilon = 0;
  int32_t axis = -1;
  // Without it the mean counts as 0, which divides by the root mean square.
  bool centered = true;
};

// kMeanVarianceNorm: (input) -> (input - mean) / (sqrt(variance) + epsilon). A
// group spans `axes`, or all axes if there are none.
struct MeanVarianceNormAttributes {
  float epsilon = 0;
  std::vector<int64_t> axes;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_STANDARDIZATION_H_
