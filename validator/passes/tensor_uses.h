#ifndef ASSAY_VALIDATOR_PASSES_TENSOR_USES_H_
#define ASSAY_VALIDATOR_PASSES_TENSOR_USES_H_

#include <vector>

#include "validator/ir/graph.h"

namespace assay {

struct TensorUse {
  bool graph_input = false;
  // By a node, or as one of the subgraph's outputs.
  bool read = false;
  bool written = false;
  // It only describes another tensor, or a node's inner results.
  bool auxiliary = false;

  bool carries_data() const { return graph_input || read || written; }
};

// For each tensor.
std::vector<TensorUse> FindTensorUses(const Subgraph& subgraph);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_TENSOR_USES_H_
