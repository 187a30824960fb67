#ifndef ASSAY_BACKENDS_POOL_SHARED_RUN_H_
#define ASSAY_BACKENDS_POOL_SHARED_RUN_H_

#include <optional>

#include "absl/status/statusor.h"
#include "backends/pool/model_worker.h"
#include "backends/pool/slot_queue.h"

namespace assay {

// Runs `request` on `lane`, together with those that wait behind `slot` if the
// model is batchable and that pays. It never waits for more to come. If they
// fail together, each is run alone.
absl::StatusOr<RunOutput> RunWithPassengers(
    ModelWorker& worker, std::optional<Lane>& lane, BackendKind backend,
    SlotQueue& queue, const SlotQueue::Slot& slot, const Request& request,
    const Caller& caller, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_SHARED_RUN_H_
