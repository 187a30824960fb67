#ifndef ASSAY_VALIDATOR_TARGETS_ARMNN_LAYERS_H_
#define ASSAY_VALIDATOR_TARGETS_ARMNN_LAYERS_H_

#include <cstdint>
#include <vector>

#include "validator/ir/data_type.h"
#include "validator/ir/graph.h"
#include "validator/targets/features.h"
#include "validator/targets/shared_limits.h"

namespace assay {

// What Arm NN takes of the operators that map to one of its layers.
struct ArmNnLayer {
  const char* operators;
  TypeSet types;
  // Bit i is set if input i is a parameter of the layer, and so is a constant.
  uint32_t parameters = 0;
  int max_rank = kAnyRank;
};

// The types that a constant which is not a parameter may have.
TypeSet ArmNnConstantTypes();

// Null if Arm NN lacks the operator.
const ArmNnLayer* FindArmNnLayer(const NodeView& op);

// The forms of the operator that Arm NN lacks.
std::vector<Feature> ArmNnGaps(const NodeView& op);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_ARMNN_LAYERS_H_
