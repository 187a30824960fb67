#include "backends/runtime/program.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/runtime/constants.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/report/fault.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

// Smaller ones do not repay a system call for the pages that they were read
// from.
constexpr int64_t kLargeWeightBytes = 1 << 20;

absl::Status WhilePreparing(const absl::Status& status) {
  return status.ok() ? status
                     : WithContext(status, "preparing the model's constants");
}

}  // namespace

Program::Program(std::shared_ptr<const ValidatedModel> model,
                 BackendChain backends, const Limits& limits, Graph graph)
    : model_(std::move(model)),
      backends_(std::move(backends)),
      limits_(limits),
      graph_(std::move(graph)),
      schedules_(graph_.subgraphs.size()) {}

absl::StatusOr<std::shared_ptr<const Program>> Program::Compile(
    std::shared_ptr<const ValidatedModel> model, BackendChain backends,
    const Limits& limits) {
  auto [graph, deferred, partition] =
      TransformAndPartition(*model, backends, limits);
  if (!partition.obstacles.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the model is valid but cannot run: ",
                     absl::StrJoin(partition.obstacles, "; ")));
  }
  std::shared_ptr<Program> program(new Program(
      std::move(model), std::move(backends), limits, std::move(graph)));
  MemoryBudget budget(limits);
  ConstantStore::Copies copies;
  for (int32_t index = 0; index < std::ssize(deferred); ++index) {
    if (!program->graph_.subgraphs[index].reachable) continue;
    program->schedules_[index].assignments =
        std::move(partition.assignments[index]);
    ConstantStore constants(program->graph_, index, deferred[index],
                            *program->backends_.back(), limits, budget, copies);
    RETURN_IF_ERROR(program->CompileSubgraph(index, constants));
  }
  program->model_->ReleasePages();
  return program;
}

absl::Status Program::CompileSubgraph(int32_t index, ConstantStore& constants) {
  const Subgraph& subgraph = graph_.subgraphs[index];
  Schedule& schedule = schedules_[index];
  schedule.liveness = FindLiveness(subgraph);
  schedule.kernels.resize(subgraph.nodes.size());
  for (size_t i = 0; i < subgraph.nodes.size(); ++i) {
    const Node& node = subgraph.nodes[i];
    for (const TensorId id : node.inputs)
      RETURN_IF_ERROR(WhilePreparing(constants.Provide(id)));
    const Backend*& backend = schedule.assignments[i].backend;
    if (backend == nullptr) continue;
    // Only packing tells how much larger it makes the weights.
    if (HasWeights(node.kind) && packed_bytes_ > MostPackedBytes(limits_))
      backend = backends_.back().get();
    absl::StatusOr<std::unique_ptr<Kernel>> kernel =
        backend->Compile(NodeView(graph_, subgraph, node));
    if (!kernel.ok()) return AtNode(kernel.status(), index, node);
    schedule.kernels[i] = *std::move(kernel);
    if (const int64_t packed = schedule.kernels[i]->packed_bytes()) {
      packed_bytes_ += packed;
      constants.Release(node.inputs[kLayerWeights]);
      if (packed >= kLargeWeightBytes) model_->ReleasePages();
    }
  }
  return WhilePreparing(constants.Finish());
}

absl::Status AtNode(const absl::Status& status, int32_t subgraph,
                    const Node& node) {
  return WithContext(
      status, absl::StrCat("subgraph ", subgraph, ", ", NodeLabel(node)));
}

}  // namespace assay
