#ifndef ASSAY_BACKENDS_RUNTIME_PARTITION_H_
#define ASSAY_BACKENDS_RUNTIME_PARTITION_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "backends/backend.h"
#include "backends/runtime/constants.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/validated_model.h"

namespace assay {

// Kernels rely on this, whatever a format allows.
inline constexpr int64_t kMaxRunElements = INT32_MAX;

// What tuned kernels may take for their own copies of weights. The other half
// is for the constants that transforms compute.
inline int64_t MostPackedBytes(const Limits& limits) {
  return limits.max_memory_bytes / 2;
}

// Where one node runs.
struct Assignment {
  // Null if nothing runs: the node is a view.
  const Backend* backend = nullptr;
  // Its work is reported in a run's placement.
  bool counted = false;
};

// What a report or a profile lists a node under.
inline std::string_view ShownType(const Origin& origin) {
  return origin.operators == 0 ? "(inserted)" : origin.type;
}

// Nodes of one type that left the preferred backend for one reason.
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

// Gives each node of the model's own graph to the first backend that takes it.
Partition PartitionModel(const ValidatedModel& model,
                         const BackendChain& backends, const Limits& limits);

struct TransformedModel {
  Graph graph;
  DeferredNodes deferred;
  Partition partition;
};

// The same for a copy of the graph after transforms. The reference alone gets
// the graph as it was written, and decides whether the model can run. Reads no
// weights.
TransformedModel TransformAndPartition(const ValidatedModel& model,
                                       const BackendChain& backends,
                                       const Limits& limits);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_PARTITION_H_
