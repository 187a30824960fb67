#ifndef ASSAY_BACKENDS_RUNTIME_PARTITION_H_
#define ASSAY_BACKENDS_RUNTIME_PARTITION_H_

#include <cstdint>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/validated_model.h"

namespace assay {

// Kernels rely on this, whatever a format allows.
inline constexpr int64_t kMaxRunElements = INT32_MAX;

// Where one node runs.
struct Assignment {
  // Null if nothing runs: the node is a view, or its result is a constant.
  const Backend* backend = nullptr;
  // Its work is reported in a run's placement.
  bool counted = false;
};

// Source operators of one type that left the preferred backend for one reason.
struct Fallback {
  std::string operator_type;
  std::string reason;
  BackendKind backend;
  int64_t count = 0;
};

struct Partition {
  // For each subgraph, for each node. Empty for a subgraph that is unreachable.
  std::vector<std::vector<Assignment>> assignments;
  std::vector<Fallback> fallbacks;
  // Why the model cannot run. Empty if it can.
  std::vector<std::string> obstacles;
};

// Gives each node to the first backend that takes it. `graph` is the model's
// own, or a copy after MarkFoldedConstants(). Reads no weights.
Partition PartitionGraph(const ValidatedModel& model, const Graph& graph,
                         const BackendChain& backends, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_PARTITION_H_
