#ifndef ASSAY_VALIDATOR_IR_LIVENESS_H_
#define ASSAY_VALIDATOR_IR_LIVENESS_H_

#include <cstdint>
#include <vector>

#include "validator/ir/graph.h"

namespace assay {

// Which memory each tensor of a valid subgraph uses, and until when.
struct Liveness {
  // For each tensor, the one that owns its memory: itself, unless it is a view.
  std::vector<TensorId> roots;
  // For each root, the last node that uses it: one past the last node for an
  // output, and -1 if nothing does.
  std::vector<int32_t> last_uses;
};

// A view of a variable is a copy, since the variable may change under it.
bool SharesMemory(const Subgraph& subgraph, const Node& node);

Liveness FindLiveness(const Subgraph& subgraph);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_LIVENESS_H_
