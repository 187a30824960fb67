#ifndef ASSAY_BACKENDS_POOL_WORKER_CONFINEMENT_H_
#define ASSAY_BACKENDS_POOL_WORKER_CONFINEMENT_H_

#include "absl/status/status.h"
#include "assay/internal/worker.pb.h"

// A worker gives up its rights in two steps, and reads no model before both.
namespace assay {

// While the process has one thread: limits its memory and its files.
absl::Status BeginConfinement(const internal::Task& task);

// Once the drivers that it needs are loaded: limits its system calls.
absl::Status FinishConfinement(const internal::Task& task);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_WORKER_CONFINEMENT_H_
