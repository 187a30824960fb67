#ifndef ASSAY_BACKENDS_POOL_WORKER_REPLY_H_
#define ASSAY_BACKENDS_POOL_WORKER_REPLY_H_

#include "absl/status/statusor.h"
#include "assay/internal/worker.pb.h"
#include "backends/backend.h"
#include "backends/pool/channel.h"

// What a worker's tasks share.

namespace assay {

class Program;

// With what `program`, if there is one, holds on its device.
absl::Status SendReply(Channel& channel, absl::StatusOr<internal::Reply> reply,
                       const Program* program = nullptr);

// The pool has seen the device, so it is a failure if it is not there now.
absl::StatusOr<BackendChain> Open(const internal::Load& load);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_WORKER_REPLY_H_
