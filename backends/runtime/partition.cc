#include "backends/runtime/partition.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "backends/runtime/placement.h"
#include "backends/transforms/transform.h"
#include "base/saturating.h"
#include "base/text.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ir/liveness.h"
#include "validator/ir/reach.h"
#include "validator/passes/variables.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

// A tuned kernel packs its own copy of its weights, so a small file whose
// operators all share one large constant could ask for any amount of memory.
class PackingAllowance {
 public:
  // Packing makes weights up to 4 times larger.
  explicit PackingAllowance(const Limits& limits)
      : room_(MostPackedBytes(limits)), room_for_repeats_(room_ / 4) {}

  bool Admit(const NodeView& node) {
    int64_t weights = 0;
    int64_t repeated = 0;
    for (int i = 0; i < node.input_count(); ++i) {
      if (!node.has_input(i) || !node.input(i).is_constant()) continue;
      const Tensor& tensor = node.input(i);
      const int64_t bytes =
          ByteSize(tensor.dtype, tensor.shape.ElementCount().value());
      if (HasWeights(node.kind()) && i == kLayerWeights) weights = bytes;
      // A folded constant has no data yet.
      const void* identity = tensor.data.empty()
                                 ? static_cast<const void*>(&tensor)
                                 : tensor.data.data();
      if (!seen_.insert(identity).second)
        repeated = SaturatingAdd(repeated, bytes);
    }
    if (weights > room_ || repeated > room_for_repeats_) return false;
    room_ -= weights;
    room_for_repeats_ -= repeated;
    return true;
  }

 private:
  int64_t room_;
  int64_t room_for_repeats_;
  absl::flat_hash_set<const void*> seen_;
};

class Partitioner {
 public:
  Partitioner(const Graph& graph, const BackendChain& backends,
              const Limits& limits)
      : graph_(graph), backends_(backends), limits_(limits), packing_(limits) {}

  Partition Run(const ValidatedModel& model) && {
    partition_.assignments.resize(graph_.subgraphs.size());
    for (int32_t index = 0; index < std::ssize(graph_.subgraphs); ++index) {
      if (graph_.subgraphs[index].reachable) AssignSubgraph(index);
    }
    for (const auto& [key, count] : fallbacks_) {
      const auto& [type, reason, backend] = key;
      if (std::ssize(partition_.fallbacks) < limits_.max_findings)
        partition_.fallbacks.push_back({ToUtf8(type), reason, backend, count});
    }
    for (const auto& [key, group] : refusals_) {
      AddObstacle(absl::StrCat(
          group.first,
          group.count > 1 ? absl::StrCat(" and ", group.count - 1, " more")
                          : "",
          ": ", key.second));
    }
    CheckPorts();
    CheckVariables();
    CheckTensorSizes();
    CheckMemory(model.least_activation_bytes(), "its tensors take at least");
    CheckMemory(DenseBytesOfSparseConstants(graph_),
                "its sparse constants expand to");
    return std::move(partition_);
  }

 private:
  struct Refusals {
    std::string first;
    int64_t count = 0;
  };

  void AssignSubgraph(int32_t index) {
    const Subgraph& subgraph = graph_.subgraphs[index];
    const std::vector<bool> on_shapes = FindShapeArithmetic(subgraph);
    for (size_t i = 0; i < subgraph.nodes.size(); ++i) {
      const Node& node = subgraph.nodes[i];
      Assignment& assignment = partition_.assignments[index].emplace_back();
      if (SharesMemory(subgraph, node)) continue;
      assignment.counted = !on_shapes[i] && !IsView(node.kind);
      const absl::StatusOr<const Backend*> backend = Choose(
          NodeView(graph_, subgraph, node), assignment.counted && !node.faulty);
      if (backend.ok()) {
        assignment.backend = *backend;
        continue;
      }
      // It only reads what an operator yields that has been refused.
      if (backend.status().message().empty() && !refusals_.empty()) continue;
      Refusals& refusals = refusals_[{node.origin.type,
                                      std::string(backend.status().message())}];
      if (refusals.count++ == 0)
        refusals.first =
            absl::StrCat("subgraph ", index, ", ", NodeLabel(node));
    }
    if (backends_.front()->kind() == BackendKind::kOpenCl)
      WeighTransfers(index);
  }

  void WeighTransfers(int32_t index) {
    const Subgraph& subgraph = graph_.subgraphs[index];
    std::vector<Assignment>& assignments = partition_.assignments[index];
    std::vector<bool> on_device(assignments.size());
    for (size_t i = 0; i < assignments.size(); ++i)
      on_device[i] = assignments[i].backend == backends_.front().get();
    const bool is_called = std::ranges::none_of(
        graph_.entry_points,
        [&](const EntryPoint& entry) { return entry.subgraph == index; });
    const std::vector<bool> costly =
        FindCostlyIslands(subgraph, on_device, is_called);
    for (size_t i = 0; i < assignments.size(); ++i) {
      if (!costly[i]) continue;
      assignments[i].backend =
          FallBack(NodeView(graph_, subgraph, subgraph.nodes[i]),
                   "moving its tensors to the device and back would cost more "
                   "than it saves");
    }
  }

  absl::StatusOr<const Backend*> Choose(const NodeView& node,
                                        bool worth_tuning) {
    if (node.kind() == OpKind::kOpaque)
      return Decline("%s", node.attrs<OpaqueAttributes>().reason);
    // The reference defines the result, so what it declines runs nowhere.
    const Backend& reference = *backends_.back();
    RETURN_IF_ERROR(reference.Supports(node));
    if (!worth_tuning || backends_.size() == 1) return &reference;
    if (!packing_.Admit(node)) {
      AddFallback(node.node(),
                  "one more copy of its weights would take too much "
                  "of --max-memory-bytes",
                  reference);
      return &reference;
    }
    const absl::Status preferred = backends_.front()->Supports(node);
    if (preferred.ok()) return backends_.front().get();
    return FallBack(node, std::string(preferred.message()));
  }

  // To the next backend that takes the node, as the reference does.
  const Backend* FallBack(const NodeView& node, std::string reason) {
    const Backend& other = **std::find_if(
        backends_.begin() + 1, backends_.end(),
        [&](const auto& backend) { return backend->Supports(node).ok(); });
    AddFallback(node.node(), std::move(reason), other);
    return &other;
  }

  void AddFallback(const Node& node, std::string reason, const Backend& to) {
    ++fallbacks_[{ShownType(node.origin), std::move(reason), to.kind()}];
  }

  void CheckPorts() {
    const EntryPoint& main = graph_.entry_points[0];
    for (const auto* ports : {&main.inputs, &main.outputs}) {
      for (const Port& port : *ports) {
        if (graph_.subgraphs[0].tensors[port.tensor].dtype !=
            DataType::kVariant)
          continue;
        AddObstacle(absl::StrCat(
            Quote(port.name),
            " is a variant, such as a sequence, a map or an optional value, "
            "which no request or answer can hold"));
      }
    }
  }

  void CheckVariables() {
    const std::optional<int32_t> read = FindReadBeforeAssignment(graph_);
    const bool only_main = std::ranges::all_of(
        graph_.entry_points,
        [](const EntryPoint& entry) { return entry.subgraph == 0; });
    if (!read || !only_main) return;
    AddObstacle(absl::StrCat(
        "subgraph 0, ", NodeLabel(graph_.subgraphs[0].nodes[*read]),
        ": it reads a variable before anything assigns it"));
  }

  void CheckTensorSizes() {
    for (const Subgraph& subgraph : graph_.subgraphs) {
      for (TensorId id = 0;
           subgraph.reachable && id < std::ssize(subgraph.tensors); ++id) {
        const Shape& shape = subgraph.tensors[id].shape;
        if (Reach(shape.dims()) <= kMaxRunElements) continue;
        return AddObstacle(absl::StrFormat(
            "%s has shape %s, but Assay runs tensors of at most %d elements",
            TensorLabel(subgraph, id), shape, kMaxRunElements));
      }
    }
  }

  void CheckMemory(int64_t bytes, const char* what) {
    if (bytes <= limits_.max_memory_bytes) return;
    AddObstacle(
        absl::StrCat(what, " ", bytes, " bytes, over ",
                     DescribeLimit(limits_, &Limits::max_memory_bytes)));
  }

  void AddObstacle(std::string reason) {
    if (partition_.obstacles.empty() ||
        std::ssize(partition_.obstacles) < limits_.max_findings) {
      partition_.obstacles.push_back(std::move(reason));
    }
  }

  const Graph& graph_;
  const BackendChain& backends_;
  const Limits& limits_;
  PackingAllowance packing_;
  Partition partition_;
  std::map<std::tuple<std::string_view, std::string, BackendKind>, int64_t>
      fallbacks_;
  std::map<std::pair<std::string_view, std::string>, Refusals> refusals_;
};

}  // namespace

Partition PartitionModel(const ValidatedModel& model,
                         const BackendChain& backends, const Limits& limits) {
  return Partitioner(model.graph(), backends, limits).Run(model);
}

TransformedModel TransformAndPartition(const ValidatedModel& model,
                                       const BackendChain& backends,
                                       const Limits& limits) {
  TransformedModel result = {
      .graph = model.graph(),
      .deferred = DeferredNodes(model.graph().subgraphs.size()),
      .partition = PartitionModel(model, {backends.back()}, limits)};
  Graph& graph = result.graph;
  graph.max_elements = std::min(graph.max_elements, kMaxRunElements);
  if (backends.size() == 1 || !result.partition.obstacles.empty())
    return result;
  result.deferred = Transform(graph, backends, limits);
  result.partition = Partitioner(graph, backends, limits).Run(model);
  return result;
}

}  // namespace assay
