#include "validator/targets/walk.h"

#include <vector>

namespace assay {
namespace {

std::vector<bool> UsedTensors(const Subgraph& subgraph) {
  std::vector<bool> used(subgraph.tensors.size());
  const auto mark = [&](const std::vector<TensorId>& ids) {
    for (const TensorId id : ids) {
      if (id != kNoTensor) used[id] = true;
    }
  };
  mark(subgraph.inputs);
  mark(subgraph.outputs);
  for (const Node& node : subgraph.nodes) {
    mark(node.inputs);
    mark(node.outputs);
  }
  return used;
}

}  // namespace

void ForEachSubgraph(
    const Graph& graph,
    absl::FunctionRef<void(const Subgraph&, const Location&)> visit) {
  for (int32_t i = 0; i < std::ssize(graph.subgraphs); ++i) {
    if (graph.subgraphs[i].reachable) {
      visit(graph.subgraphs[i], {.subgraph = i});
    }
  }
}

void ForEachOperator(
    const Graph& graph,
    absl::FunctionRef<void(const NodeView&, const Location&)> visit) {
  ForEachSubgraph(graph, [&](const Subgraph& subgraph, Location at) {
    for (at.node = 0; at.node < std::ssize(subgraph.nodes); ++at.node) {
      visit(NodeView(graph, subgraph, subgraph.nodes[at.node]), at);
    }
  });
}

void ForEachOperand(
    const Graph& graph,
    absl::FunctionRef<void(const Tensor&, const Location&)> visit) {
  ForEachSubgraph(graph, [&](const Subgraph& subgraph, Location at) {
    const std::vector<bool> used = UsedTensors(subgraph);
    for (at.tensor = 0; at.tensor < std::ssize(used); ++at.tensor) {
      if (used[at.tensor]) visit(subgraph.tensors[at.tensor], at);
    }
  });
}

}  // namespace assay
