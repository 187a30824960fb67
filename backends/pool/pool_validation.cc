#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "backends/catalog.h"
#include "backends/device_status.h"
#include "backends/pool/model_worker.h"
#include "backends/pool/pool.h"
#include "backends/pool/protocol.h"
#include "backends/pool/retry.h"
#include "backends/pool/single_task.h"
#include "backends/pool/trial_worker.h"
#include "backends/thread_pool.h"
#include "backends/trial/trial_report.h"
#include "base/status_macros.h"
#include "validator/passes/request_checks.h"

namespace assay {

absl::StatusOr<v1::Report> Pool::Validate(const ModelSource& model,
                                          const v1::ValidateOptions& options,
                                          const Caller& caller,
                                          ByteSpan input_data) {
  internal::Task task;
  *task.mutable_validate() = options;
  // A driver that crashed at the start would fail every validation.
  task.set_asks_driver(std::ranges::count(devices(), BackendKind::kOpenCl,
                                          &DeviceInfo::backend) > 0);
  ASSIGN_OR_RETURN(const SlotQueue::Slot slot,
                   validation_queue_.Acquire(caller.identity, caller));
  ASSIGN_OR_RETURN(const std::vector<OpenFile> files, model.open());
  absl::StatusOr<internal::Reply> reply = RetryOnceIfWorkerDies([&] {
    return DoInNewWorker(task, files, {.task = "validate", .model = model.id},
                         launcher_,
                         caller.Until(SecondsFromNow(limits_.max_run_seconds)));
  });
  RETURN_IF_ERROR(
      BlameTimeLimit(reply.status(), "validation", caller, limits_));
  v1::Report& report = *reply->mutable_report();
  if (options.has_trial() && report.valid()) {
    const bool needs_driver =
        !DevicesFor(BackendKind::kOpenCl, devices()).empty();
    TrialWorker worker(model, options.trial(), input_data, needs_driver,
                       launcher_, caller);
    RETURN_IF_ERROR(RunTrials(worker, caller, report));
  }
  return std::move(report);
}

absl::Status Pool::RunTrials(TrialWorker& worker, const Caller& caller,
                             v1::Report& report) {
  const auto run = [&](BackendKind backend,
                       const DeviceInfo& device) -> absl::StatusOr<v1::Report> {
    ASSIGN_OR_RETURN(const SlotQueue::Slot slot,
                     devices_.queue(device).Acquire("(trials)", caller));
    ASSIGN_OR_RETURN(v1::Report result, worker.Run(backend, device.index));
    const v1::Trial::Outcome outcome = result.trials(0).outcome();
    DeviceMonitor* monitor = devices_.monitor(device);
    if (monitor != nullptr &&
        (outcome == v1::Trial::FAILED || outcome == v1::Trial::DIVERGES)) {
      monitor->Suspect();
    }
    return result;
  };
  return AddTrials(devices_.Current(), run, report);
}

}  // namespace assay
