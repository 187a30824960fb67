#ifndef ASSAY_BACKENDS_RUNTIME_SCHEDULE_H_
#define ASSAY_BACKENDS_RUNTIME_SCHEDULE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "backends/backend.h"

namespace assay {

// Where one node runs.
struct Assignment {
  // Null if nothing runs: the node is a view, or was folded into a constant.
  const Backend* backend = nullptr;
  bool folded = false;
  // Its work is reported in a run's placement.
  bool counted = false;
  std::unique_ptr<Kernel> kernel;
};

// What holds of one subgraph for every request.
struct Schedule {
  // For each node.
  std::vector<Assignment> assignments;
  // For each tensor, the one that owns its memory: itself, unless it is a view.
  std::vector<TensorId> roots;
  // For each root, the last node that uses it. One past the last node for an
  // output.
  std::vector<int32_t> last_uses;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_SCHEDULE_H_
