#include "backends/runtime/program.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/runtime/constants.h"
#include "validator/report/fault.h"
#include "validator/report/findings.h"

namespace assay {

Program::Program(std::shared_ptr<const ValidatedModel> model,
                 BackendChain backends, const Limits& limits)
    : model_(std::move(model)),
      backends_(std::move(backends)),
      limits_(limits),
      graph_(model_->graph()) {
  graph_.max_elements = std::min(graph_.max_elements, kMaxRunElements);
}

absl::StatusOr<std::shared_ptr<const Program>> Program::Compile(
    std::shared_ptr<const ValidatedModel> model, BackendChain backends,
    const Limits& limits) {
  std::shared_ptr<Program> program(
      new Program(std::move(model), std::move(backends), limits));
  Graph& graph = program->graph_;
  const Backend& reference = *program->backends_.back();
  // The reference alone runs the graph as it was written.
  if (program->backends_.size() > 1)
    MarkFoldedConstants(graph, reference, limits);
  Partition partition =
      PartitionGraph(*program->model_, graph, program->backends_, limits);
  if (!partition.obstacles.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the model is valid but cannot run: ",
                     absl::StrJoin(partition.obstacles, "; ")));
  }
  if (const absl::Status status = PrepareConstants(graph, reference, limits);
      !status.ok()) {
    return WithContext(status, "preparing the model's constants");
  }

  program->schedules_.resize(graph.subgraphs.size());
  for (size_t index = 0; index < graph.subgraphs.size(); ++index) {
    const Subgraph& subgraph = graph.subgraphs[index];
    if (!subgraph.reachable) continue;
    Schedule& schedule = program->schedules_[index];
    schedule.assignments = std::move(partition.assignments[index]);
    schedule.liveness = FindLiveness(subgraph);
    schedule.kernels.resize(subgraph.nodes.size());
    for (size_t i = 0; i < subgraph.nodes.size(); ++i) {
      const Backend* backend = schedule.assignments[i].backend;
      if (backend == nullptr) continue;
      absl::StatusOr<std::unique_ptr<Kernel>> kernel =
          backend->Compile(NodeView(graph, subgraph, subgraph.nodes[i]));
      if (!kernel.ok())
        return AtNode(kernel.status(), static_cast<int32_t>(index),
                      subgraph.nodes[i]);
      schedule.kernels[i] = *std::move(kernel);
    }
  }
  return program;
}

absl::Status AtNode(const absl::Status& status, int32_t subgraph,
                    const Node& node) {
  return WithContext(
      status, absl::StrCat("subgraph ", subgraph, ", ", NodeLabel(node)));
}

}  // namespace assay
