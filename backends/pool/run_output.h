#ifndef ASSAY_BACKENDS_POOL_RUN_OUTPUT_H_
#define ASSAY_BACKENDS_POOL_RUN_OUTPUT_H_

#include <string>
#include <vector>

#include "assay/v1/service.pb.h"
#include "backends/backend_kind.h"

namespace assay {

// The result of a run in a worker, copied out of the worker's reach.
struct RunOutput {
  // That the run was given to. `summary` says what fell back.
  BackendKind backend = BackendKind::kCpu;
  v1::RunSummary summary;
  // One for each of the summary's outputs.
  std::vector<std::string> data;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_RUN_OUTPUT_H_
