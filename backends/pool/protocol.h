#ifndef ASSAY_BACKENDS_POOL_PROTOCOL_H_
#define ASSAY_BACKENDS_POOL_PROTOCOL_H_

#include <cstdint>

#include "absl/status/status.h"
#include "assay/internal/worker.pb.h"
#include "backends/backend_kind.h"
#include "backends/pool/launcher.h"

// What the pool and its workers agree on, beyond worker.proto.

namespace assay {

// Where a worker finds its control socket.
inline constexpr int kControlFd = 3;

// How a worker exits when it can allocate no more.
inline constexpr int kOutOfMemoryStatus = 3;

// Fills in the limits and the sandbox.
void SetTerms(const Launcher& launcher, internal::Task& task);
Limits LimitsOf(const internal::Task& task);

internal::Load ToLoad(BackendKind backend, int device_index);

internal::Reply FailureReply(const absl::Status& status);
// A code that a worker has no business sending becomes INTERNAL.
absl::Status StatusOf(const internal::Reply& reply);

// Both sides hold a run's outputs to the memory limit.
absl::Status CheckOutputBytes(int64_t bytes, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_PROTOCOL_H_
