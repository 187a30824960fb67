#include "validator/ir/liveness.h"

#include <numeric>

namespace assay {

bool SharesMemory(const Subgraph& subgraph, const Node& node) {
  return IsView(node.kind) && !subgraph.tensors[node.inputs[0]].is_variable() &&
         !subgraph.tensors[node.outputs[0]].is_variable();
}

Liveness FindLiveness(const Subgraph& subgraph) {
  Liveness liveness = {
      .roots = std::vector<TensorId>(subgraph.tensors.size()),
      .last_uses = std::vector<int32_t>(subgraph.tensors.size(), -1)};
  std::iota(liveness.roots.begin(), liveness.roots.end(), 0);
  const auto use = [&](const std::vector<TensorId>& ids, int32_t position) {
    for (const TensorId id : ids) {
      if (id != kNoTensor) liveness.last_uses[liveness.roots[id]] = position;
    }
  };
  int32_t position = 0;
  for (const Node& node : subgraph.nodes) {
    if (SharesMemory(subgraph, node))
      liveness.roots[node.outputs[0]] = liveness.roots[node.inputs[0]];
    use(node.inputs, position);
    use(node.outputs, position++);
  }
  use(subgraph.outputs, position);
  return liveness;
}

}  // namespace assay
