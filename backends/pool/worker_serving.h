#ifndef ASSAY_BACKENDS_POOL_WORKER_SERVING_H_
#define ASSAY_BACKENDS_POOL_WORKER_SERVING_H_

#include "absl/status/status.h"
#include "assay/internal/worker.pb.h"
#include "backends/pool/channel.h"
#include "validator/validate.h"

namespace assay {

// In a worker: loads the model, then serves the lanes that the pool sends.
absl::Status LoadAndServe(Channel& control, const internal::Task& task,
                          ModelFiles files, int cores);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_WORKER_SERVING_H_
