#include "validator/formats/onnx/node_order.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace assay::onnx {

const std::vector<int32_t>& NodeOrder::Of(
    const std::vector<NodeMessage>& nodes) {
  const auto [entry, added] = orders_.try_emplace(&nodes);
  if (added) entry->second = Sort(nodes);
  return entry->second;
}

// Depth first, with its own stack, since a chain can be as long as the graph.
std::vector<int32_t> NodeOrder::Sort(const std::vector<NodeMessage>& nodes) {
  absl::flat_hash_map<std::string_view, int32_t> writers;
  for (int32_t i = 0; i < std::ssize(nodes); ++i) {
    for (const std::string_view name : nodes[i].outputs)
      writers.emplace(name, i);
  }
  writers.erase("");

  struct Visit {
    int32_t node;
    std::vector<std::string_view> reads;
  };
  std::vector<int32_t> order;
  std::vector<bool> entered(nodes.size());
  std::vector<Visit> stack;
  const auto enter = [&](int32_t node) {
    if (entered[node]) return;
    entered[node] = true;
    stack.push_back({node, Reads(nodes[node])});
  };
  for (int32_t first = 0; first < std::ssize(nodes); ++first) {
    for (enter(first); !stack.empty();) {
      std::vector<std::string_view>& reads = stack.back().reads;
      if (reads.empty()) {
        order.push_back(stack.back().node);
        stack.pop_back();
        continue;
      }
      const auto writer = writers.find(reads.back());
      reads.pop_back();
      if (writer != writers.end()) enter(writer->second);
    }
  }
  return order;
}

std::vector<std::string_view> NodeOrder::Reads(const NodeMessage& node) {
  std::vector<std::string_view> reads = node.inputs;
  for (const Attribute& attribute : node.attributes) {
    for (const GraphMessage& graph : attribute.graphs) {
      const std::vector<std::string_view>& names = FreeNames(graph);
      reads.insert(reads.end(), names.begin(), names.end());
    }
  }
  return reads;
}

const std::vector<std::string_view>& NodeOrder::FreeNames(
    const GraphMessage& graph) {
  if (const auto found = free_names_.find(&graph); found != free_names_.end())
    return found->second;
  absl::flat_hash_set<std::string_view> known;
  for (const ValueInfo& input : graph.inputs) known.insert(input.name);
  for (const TensorMessage& tensor : graph.initializers)
    known.insert(tensor.name);
  for (const SparseTensorMessage& sparse : graph.sparse_initializers)
    known.insert(sparse.values.name);
  for (const NodeMessage& node : graph.nodes)
    known.insert(node.outputs.begin(), node.outputs.end());
  std::vector<std::string_view> names;
  for (const NodeMessage& node : graph.nodes) {
    for (const std::string_view name : Reads(node)) {
      if (known.insert(name).second) names.push_back(name);
    }
  }
  return free_names_[&graph] = std::move(names);
}

}  // namespace assay::onnx
