#ifndef ASSAY_BACKENDS_RUNTIME_PROGRAM_H_
#define ASSAY_BACKENDS_RUNTIME_PROGRAM_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/backend.h"
#include "backends/runtime/schedule.h"
#include "validator/ir/limits.h"
#include "validator/validated_model.h"

namespace assay {

// A model with its weights prepared for a chain of backends. Immutable; any
// number of sessions may run it at once.
class Program {
 public:
  // FAILED_PRECONDITION, with the reasons, if the model is not runnable;
  // RESOURCE_EXHAUSTED past a limit.
  static absl::StatusOr<std::shared_ptr<const Program>> Compile(
      std::shared_ptr<const ValidatedModel> model, BackendChain backends,
      const Limits& limits);

  // The model's graph after transforms.
  const Graph& graph() const { return graph_; }
  const Schedule& schedule(int32_t subgraph) const {
    return schedules_[subgraph];
  }
  const Backend& preferred_backend() const { return *backends_.front(); }
  const Limits& limits() const { return limits_; }
  bool is_batchable() const { return model_->is_batchable(); }
  // Of the weights that kernels hold in a form of their own.
  int64_t packed_bytes() const { return packed_bytes_; }

 private:
  Program(std::shared_ptr<const ValidatedModel> model, BackendChain backends,
          const Limits& limits, Graph graph);

  absl::Status CompileSubgraph(int32_t index, ConstantStore& constants);

  std::shared_ptr<const ValidatedModel> model_;
  BackendChain backends_;
  Limits limits_;
  Graph graph_;
  std::vector<Schedule> schedules_;
  int64_t packed_bytes_ = 0;
};

// A failure, with the source operator that it happened at in front.
absl::Status AtNode(const absl::Status& status, int32_t subgraph,
                    const Node& node);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_PROGRAM_H_
