#ifndef ASSAY_BACKENDS_RUNTIME_SCHEDULE_H_
#define ASSAY_BACKENDS_RUNTIME_SCHEDULE_H_

#include <memory>
#include <vector>

#include "backends/backend.h"
#include "backends/runtime/partition.h"
#include "validator/ir/liveness.h"

namespace assay {

// What holds of one subgraph's execution for every request.
struct Schedule {
  // Both for each node. A kernel is null where nothing runs.
  std::vector<Assignment> assignments;
  std::vector<std::unique_ptr<Kernel>> kernels;
  Liveness liveness;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_SCHEDULE_H_
