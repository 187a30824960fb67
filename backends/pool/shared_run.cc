#include "backends/pool/shared_run.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "validator/passes/request_checks.h"

namespace assay {

absl::StatusOr<RunOutput> RunWithPassengers(
    ModelWorker& worker, std::optional<Lane>& lane, BackendKind backend,
    SlotQueue& queue, const SlotQueue::Slot& slot, const Request& request,
    const Caller& caller, const Limits& limits) {
  if (queue.HasOneUser())
    return worker.Run(lane, request, caller, {.has_all_cores = true});
  if (!worker.is_batchable()) return worker.Run(lane, request, caller, {});

  RowBatch batch(limits);
  std::optional<absl::StatusOr<RunOutput>> own;
  const auto fits = [&](const Passenger& passenger) {
    return passenger.backend == backend && batch.Add(passenger.request);
  };
  const auto run_together = [&](std::span<Passenger* const> passengers) {
    const Caller all = {.has_left =
                            [&] {
                              return !caller.Check().ok() &&
                                     std::ranges::all_of(
                                         passengers,
                                         [](const Passenger* passenger) {
                                           return passenger->has_left.load();
                                         });
                            },
                        .reserve = caller.reserve};
    const bool has_all_cores = queue.HasOneUser();
    const absl::StatusOr<RunOutput> joined =
        worker.Run(lane, batch.Join(), all, {.has_all_cores = has_all_cores});
    if (!joined.ok()) {
      if (!lane || absl::IsUnavailable(joined.status())) own = joined.status();
      return;
    }
    if (!has_all_cores)
      worker.advisor().Record(/*was_joined=*/true, joined->times.compute,
                              batch.bytes());
    std::vector<RunOutput> parts = batch.Split(*joined);
    if (parts.empty()) return;
    own = std::move(parts[0]);
    for (size_t i = 0; i < passengers.size(); ++i)
      passengers[i]->output = std::move(parts[i + 1]);
  };
  if (worker.advisor().ShouldJoin() && batch.Add(request))
    queue.Carry(slot, fits, run_together);
  if (own) return *std::move(own);

  ASSIGN_OR_RETURN(RunOutput output, worker.Run(lane, request, caller, {}));
  worker.advisor().Record(/*was_joined=*/false, output.times.compute,
                          TotalBytes(request.inputs));
  return output;
}

}  // namespace assay
