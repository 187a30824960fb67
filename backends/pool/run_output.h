#ifndef ASSAY_BACKENDS_POOL_RUN_OUTPUT_H_
#define ASSAY_BACKENDS_POOL_RUN_OUTPUT_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "assay/v1/service.pb.h"
#include "backends/backend_kind.h"

namespace assay {

// Where a request's time went.
struct RunTimes {
  // Waiting for a slot, or for its turn in a sequence.
  std::chrono::nanoseconds queue{};
  // Waiting for its worker to start and load the model.
  std::chrono::nanoseconds load{};
  // Copying to the worker, running there, and copying back.
  std::chrono::nanoseconds input{};
  std::chrono::nanoseconds compute{};
  std::chrono::nanoseconds output{};
};

// The result of a run in a worker, copied out of the worker's reach.
struct RunOutput {
  // That the run was given to. `summary` says what fell back.
  BackendKind backend = BackendKind::kCpu;
  v1::RunSummary summary;
  // One for each of the summary's outputs.
  std::vector<std::string> data;

  RunTimes times;
  // The request's first extent if the model is batchable, and otherwise 1.
  int64_t rows = 1;
  // Of the execution that served it. For all but one of the requests that were
  // joined in it, 0.
  int64_t batch_rows = 1;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_RUN_OUTPUT_H_
