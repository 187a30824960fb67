#include "validator/passes/cost.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/saturating.h"
#include "validator/ir/liveness.h"
#include "validator/passes/tensor_uses.h"

namespace assay {
namespace {

class CostEstimator {
 public:
  CostEstimator(const Graph& graph, const GraphFacts& facts)
      : graph_(graph), facts_(facts), costs_(graph.subgraphs.size()) {}

  Cost OfSubgraph(int32_t index) {
    if (!costs_[index])
      costs_[index] = Walk(graph_.subgraphs[index], facts_[index]);
    return *costs_[index];
  }

 private:
  Cost Walk(const Subgraph& subgraph, const SubgraphFacts& facts) {
    const Liveness liveness = FindLiveness(subgraph);
    Cost cost;
    // What each tensor adds to `live` at present. The sum of those cannot
    // overflow 128 bits.
    std::vector<int64_t> held(subgraph.tensors.size());
    __int128 live = 0;
    const auto hold = [&](TensorId id) {
      const Dim count = facts.shapes[id].ElementCount();
      cost.lower_bound = cost.lower_bound || !count.is_constant();
      live -= held[id];
      live += held[id] =
          ByteSize(subgraph.tensors[id].dtype, count.value_or(0));
    };
    const auto note_peak = [&](int64_t extra) {
      cost.peak_activation_bytes = static_cast<int64_t>(std::clamp<__int128>(
          live + extra, cost.peak_activation_bytes, kSaturated));
    };

    // Results that follow from constants alone, such as dequantized weights,
    // are no activations.
    std::vector<bool> is_weight(subgraph.tensors.size());
    for (TensorId id = 0; id < std::ssize(held); ++id) {
      is_weight[id] = subgraph.tensors[id].is_constant();
      if (subgraph.tensors[id].is_variable()) hold(id);
    }
    std::ranges::for_each(subgraph.inputs, hold);
    note_peak(0);
    for (int32_t i = 0; i < std::ssize(subgraph.nodes); ++i) {
      const Node& node = subgraph.nodes[i];
      if ((node.kind == OpKind::kDequantize || IsView(node.kind)) &&
          is_weight[node.inputs[0]]) {
        is_weight[node.outputs[0]] = true;
      } else if (!SharesMemory(subgraph, node)) {
        std::ranges::for_each(node.outputs, hold);
      }
      const Cost called = OfCalls(node);
      note_peak(called.peak_activation_bytes);
      cost.macs = SaturatingAdd(
          cost.macs, SaturatingAdd(facts.macs[i].value_or(0), called.macs));
      cost.lower_bound = cost.lower_bound || called.lower_bound ||
                         !facts.macs[i].is_constant();
      for (const auto* ids : {&node.inputs, &node.outputs}) {
        for (const TensorId id : *ids) {
          if (id == kNoTensor || subgraph.tensors[id].is_variable()) continue;
          const TensorId root = liveness.roots[id];
          if (liveness.last_uses[root] == i)
            live -= std::exchange(held[root], 0);
        }
      }
    }
    return cost;
  }

  Cost OfCalls(const Node& node) {
    if (node.subgraphs.empty()) return {};
    // The last subgraph of a loop is its body.
    Cost cost = OfSubgraph(node.subgraphs.back());
    if (node.kind == OpKind::kIf || node.kind == OpKind::kCase) {
      for (const int32_t branch : node.subgraphs) {
        cost.macs = std::min(cost.macs, OfSubgraph(branch).macs);
        cost.peak_activation_bytes =
            std::min(cost.peak_activation_bytes,
                     OfSubgraph(branch).peak_activation_bytes);
      }
    }
    cost.lower_bound = cost.lower_bound || (node.kind != OpKind::kCall &&
                                            node.kind != OpKind::kCallOnce);
    return cost;
  }

  const Graph& graph_;
  const GraphFacts& facts_;
  std::vector<std::optional<Cost>> costs_;
};

}  // namespace

Cost EstimateCost(const Graph& graph, const GraphFacts& facts) {
  return CostEstimator(graph, facts).OfSubgraph(0);
}

int64_t CountParameters(const Graph& graph) {
  absl::flat_hash_set<const std::byte*> counted;
  int64_t parameters = 0;
  for (const Subgraph& subgraph : graph.subgraphs) {
    if (!subgraph.reachable) continue;
    const std::vector<TensorUse> uses = FindTensorUses(subgraph);
    for (size_t id = 0; id < uses.size(); ++id) {
      const Tensor& tensor = subgraph.tensors[id];
      if (tensor.is_constant() && uses[id].read &&
          counted.insert(tensor.data.data()).second) {
        parameters = SaturatingAdd(parameters, Product(tensor.stated_extents));
      }
    }
  }
  return parameters;
}

}  // namespace assay
