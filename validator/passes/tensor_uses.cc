#include "validator/passes/tensor_uses.h"

#include <span>

namespace assay {

std::vector<TensorUse> FindTensorUses(const Subgraph& subgraph) {
  std::vector<TensorUse> uses(subgraph.tensors.size());
  const auto mark = [&](std::span<const TensorId> ids, bool TensorUse::* flag) {
    for (const TensorId id : ids) {
      if (id >= 0 && id < std::ssize(uses)) uses[id].*flag = true;
    }
  };
  mark(subgraph.inputs, &TensorUse::graph_input);
  mark(subgraph.outputs, &TensorUse::read);
  for (const Node& node : subgraph.nodes) {
    mark(node.inputs, &TensorUse::read);
    mark(node.outputs, &TensorUse::written);
    mark(node.intermediates, &TensorUse::auxiliary);
  }
  for (const Tensor& tensor : subgraph.tensors) {
    if (const auto& blocks = tensor.quantization.blocks) {
      mark({{blocks->scales, blocks->zero_points}}, &TensorUse::auxiliary);
    }
  }
  return uses;
}

}  // namespace assay
