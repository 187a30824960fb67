#include "validator/excerpts.h"

#include <algorithm>
#include <any>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "validator/ir/attributes/random.h"

namespace assay {
namespace {

void FixSeeds(Graph& graph) {
  int64_t seed = 0;
  for (Subgraph& subgraph : graph.subgraphs) {
    for (Node& node : subgraph.nodes) {
      auto* stream = std::any_cast<RandomAttributes>(&node.attributes);
      if (auto* noise = std::any_cast<NoiseAttributes>(&node.attributes))
        stream = &noise->stream;
      if (stream != nullptr && stream->seed == 0 && stream->seed2 == 0)
        stream->seed = ++seed;
    }
  }
}

std::set<TensorId> ReadBy(const std::vector<Node>& nodes) {
  std::set<TensorId> read;
  for (const Node& node : nodes)
    read.insert(node.inputs.begin(), node.inputs.end());
  read.erase(kNoTensor);
  return read;
}

bool HasResources(const Graph& graph) {
  return std::ranges::any_of(graph.subgraphs, [](const Subgraph& subgraph) {
    return std::ranges::count(subgraph.tensors, DataType::kResource,
                              &Tensor::dtype) > 0;
  });
}

// For each tensor, how many operands name it, if it is a variable.
std::vector<int> CountVariableUses(const Subgraph& subgraph) {
  std::vector<int> uses(subgraph.tensors.size());
  for (const Node& node : subgraph.nodes) {
    for (const auto* ids : {&node.inputs, &node.outputs}) {
      for (const TensorId id : *ids) {
        if (id != kNoTensor && subgraph.tensors[id].is_variable()) ++uses[id];
      }
    }
  }
  return uses;
}

// Leaves `subgraph` with `nodes`, and with the inputs and constants they read.
void Narrow(Subgraph& subgraph, std::vector<Node> nodes) {
  std::set<TensorId> read = ReadBy(nodes);
  for (const TensorId id : ReadBy(subgraph.nodes)) {
    if (!read.contains(id) && subgraph.tensors[id].is_constant())
      subgraph.tensors[id] = {};
  }
  for (const Node& node : nodes) {
    for (const TensorId id : node.outputs) read.erase(id);
  }
  std::erase_if(read, [&](TensorId id) {
    return subgraph.tensors[id].lifetime != Lifetime::kComputed &&
           std::ranges::count(subgraph.inputs, id) == 0;
  });
  subgraph.inputs.assign(read.begin(), read.end());
  subgraph.nodes = std::move(nodes);
}

void MarkReachable(Graph& graph, int32_t index) {
  if (std::exchange(graph.subgraphs[index].reachable, true)) return;
  for (const Node& node : graph.subgraphs[index].nodes) {
    for (const int32_t callee : node.subgraphs) MarkReachable(graph, callee);
  }
}

std::vector<Port> PortsOf(const std::vector<TensorId>& ids) {
  std::vector<Port> ports;
  ports.reserve(ids.size());
  for (const TensorId id : ids) ports.push_back({absl::StrCat(id), id});
  return ports;
}

// Makes a subgraph the main graph, and the only way in.
void MakeMain(Graph& graph, int32_t index) {
  std::swap(graph.subgraphs[0], graph.subgraphs[index]);
  for (Subgraph& subgraph : graph.subgraphs) {
    subgraph.reachable = false;
    // There are no cycles, so nothing that it reaches calls it.
    for (Node& node : subgraph.nodes)
      std::ranges::replace(node.subgraphs, 0, index);
  }
  MarkReachable(graph, 0);
  graph.entry_points = {{.inputs = PortsOf(graph.subgraphs[0].inputs),
                         .outputs = PortsOf(graph.subgraphs[0].outputs)}};
}

}  // namespace

Excerpts::Excerpts(const ValidatedModel& model, int32_t subgraph)
    : index_(subgraph) {
  auto whole = std::make_shared<ValidatedModel>(model);
  FixSeeds(whole->graph_);
  whole_ = std::move(whole);
  AssignRoles();
  FindLastUses();
}

void Excerpts::AssignRoles() {
  const bool has_resources = HasResources(whole_->graph());
  const std::vector<int> variable_uses = CountVariableUses(subgraph());
  std::vector<bool> from_inputs(subgraph().tensors.size());
  for (const TensorId id : subgraph().inputs) from_inputs[id] = true;
  const auto is_shared_state = [&](TensorId id) {
    return id != kNoTensor && variable_uses[id] > 1;
  };
  for (const Node& node : subgraph().nodes) {
    const bool varies = std::ranges::any_of(node.inputs, [&](TensorId id) {
      return id != kNoTensor && from_inputs[id];
    });
    for (const TensorId id : node.outputs) from_inputs[id] = varies;
    if (node.outputs.empty() || (has_resources && !node.subgraphs.empty()) ||
        std::ranges::any_of(node.inputs, is_shared_state) ||
        std::ranges::any_of(node.outputs, is_shared_state)) {
      roles_.push_back(Role::kRepeated);
    } else {
      roles_.push_back(varies ? Role::kReplaced : Role::kRepeatedOnDemand);
    }
  }
}

void Excerpts::FindLastUses() {
  const auto last_cut = static_cast<int32_t>(roles_.size());
  last_uses_.assign(subgraph().tensors.size(), -1);
  for (const TensorId id : subgraph().outputs) last_uses_[id] = last_cut;
  for (int32_t i = 0; i < last_cut; ++i) {
    for (const TensorId id : subgraph().nodes[i].inputs) {
      if (id == kNoTensor) continue;
      last_uses_[id] =
          std::max(last_uses_[id], roles_[i] == Role::kRepeated ? last_cut : i);
    }
  }
}

std::vector<TensorId> Excerpts::Results(int32_t begin, int32_t end) const {
  std::vector<TensorId> results;
  for (int32_t i = begin; i < end; ++i) {
    // Later excerpts make their own weights.
    const auto cut = roles_[i] == Role::kRepeatedOnDemand
                         ? static_cast<int32_t>(roles_.size())
                         : end;
    for (const TensorId id : subgraph().nodes[i].outputs) {
      if (IsLiveAt(id, cut)) results.push_back(id);
    }
  }
  return results;
}

std::vector<Node> Excerpts::NodesFor(int32_t begin, int32_t end) const {
  std::vector<Node> nodes;
  const std::vector<TensorId> results = Results(begin, end);
  std::set<TensorId> needed(results.begin(), results.end());
  for (int32_t i = end - 1; i >= 0; --i) {
    const Node& node = subgraph().nodes[i];
    const bool included =
        roles_[i] == Role::kRepeatedOnDemand
            ? std::ranges::any_of(
                  node.outputs,
                  [&](TensorId id) { return needed.contains(id); })
            : i >= begin || roles_[i] == Role::kRepeated;
    if (!included) continue;
    nodes.push_back(node);
    needed.insert(node.inputs.begin(), node.inputs.end());
  }
  std::ranges::reverse(nodes);
  return nodes;
}

std::shared_ptr<const ValidatedModel> Excerpts::Between(int32_t begin,
                                                        int32_t end) const {
  auto excerpt = std::make_shared<ValidatedModel>(*whole_);
  Subgraph& subgraph = excerpt->graph_.subgraphs[index_];
  Narrow(subgraph, NodesFor(begin, end));
  subgraph.outputs = Results(begin, end);
  MakeMain(excerpt->graph_, index_);
  return excerpt;
}

}  // namespace assay
