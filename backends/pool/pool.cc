#include "backends/pool/pool.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/catalog.h"
#include "backends/device_status.h"
#include "backends/pool/model_worker.h"
#include "backends/pool/protocol.h"
#include "backends/pool/single_task.h"
#include "backends/pool/trial_worker.h"
#include "backends/thread_pool.h"
#include "backends/trial/trial_report.h"
#include "base/status_macros.h"
#include "validator/passes/request_checks.h"

namespace assay {
namespace {

absl::Status BlameSecondDeath(const absl::Status& status) {
  if (!absl::IsUnavailable(status)) return status;
  return absl::InternalError(
      absl::StrCat("two workers in a row failed: ", status.message()));
}

// The first death may have had nothing to do with this request.
template <typename Attempt>
auto RetryOnceIfWorkerDies(const Attempt& attempt) -> decltype(attempt()) {
  if (auto first = attempt(); !absl::IsUnavailable(first.status())) {
    return first;
  }
  auto second = attempt();
  if (second.ok()) return second;
  return BlameSecondDeath(second.status());
}

bool MayBeDeviceFault(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsInternal(status) ||
         IsDeviceFull(status);
}

}  // namespace

DeviceInfo PlainCpuDevice() {
  return {.id = "cpu", .kind = "cpu", .compute_units = AvailableCores()};
}

Pool::Pool(std::vector<DeviceInfo> devices, const Limits& limits,
           WorkerObserver observer, const DeviceObserver& device_observer)
    : limits_(limits),
      observer_(std::move(observer)),
      validation_queue_("validation", CpuSlots(), limits),
      workers_(limits, observer_),
      devices_(std::move(devices), limits, workers_, observer_,
               device_observer) {}

absl::StatusOr<v1::Report> Pool::Validate(const ModelSource& model,
                                          const v1::ValidateOptions& options,
                                          const Caller& caller,
                                          ByteSpan input_data) {
  internal::Task task = NewTask(limits_);
  *task.mutable_validate() = options;
  ASSIGN_OR_RETURN(const SlotQueue::Slot slot,
                   validation_queue_.Acquire(caller));
  ASSIGN_OR_RETURN(const std::vector<OpenFile> files, model.open());
  absl::StatusOr<internal::Reply> reply = RetryOnceIfWorkerDies([&] {
    return DoInNewWorker(task, files, {.task = "validate", .model = model.id},
                         observer_,
                         caller.Until(SecondsFromNow(limits_.max_run_seconds)));
  });
  RETURN_IF_ERROR(
      BlameTimeLimit(reply.status(), "validation", caller, limits_));
  v1::Report& report = *reply->mutable_report();
  if (options.has_trial() && report.valid()) {
    TrialWorker worker(model, options.trial(), input_data, limits_, observer_,
                       caller);
    RETURN_IF_ERROR(RunTrials(worker, caller, report));
  }
  return std::move(report);
}

absl::Status Pool::RunTrials(TrialWorker& worker, const Caller& caller,
                             v1::Report& report) {
  const auto run = [&](BackendKind backend,
                       const DeviceInfo& device) -> absl::StatusOr<v1::Report> {
    ASSIGN_OR_RETURN(const SlotQueue::Slot slot,
                     devices_.queue(device).Acquire(caller));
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

absl::StatusOr<RunOutput> Pool::Run(const ModelSource& model,
                                    std::string_view backend,
                                    const Request& request,
                                    const Caller& caller) {
  RETURN_IF_ERROR(CheckInputBytes(TotalBytes(request.inputs), limits_));
  ASSIGN_OR_RETURN(BackendKind kind, ChooseBackend(backend, devices()));
  const Job job = {model, request, caller};
  if (kind == BackendKind::kOpenCl) {
    for (const DeviceInfo& device : devices_.Rank(model.id)) {
      if (auto output = RunOnOpenCl(job, device)) return *std::move(output);
    }
    kind = BackendKind::kCpu;
  }
  const std::vector<DeviceInfo> cpus = DevicesFor(kind, devices());
  if (cpus.empty()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "this server has no device for the backend ", BackendName(kind)));
  }
  ASSIGN_OR_RETURN(const SlotQueue::Slot slot,
                   devices_.queue(cpus[0]).Acquire(caller));
  return RetryOnceIfWorkerDies([&] { return RunInWorker(job, kind, cpus[0]); });
}

// After a failure that may be the device's, a probe tells whose it was. If the
// device is sound, a new worker tries once more.
std::optional<absl::StatusOr<RunOutput>> Pool::RunOnOpenCl(
    const Job& job, const DeviceInfo& device) {
  ASSIGN_OR_RETURN(const SlotQueue::Slot slot,
                   devices_.queue(device).Acquire(job.caller));
  absl::Status failure;
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (!devices_.IsInService(device) || !workers_.MakeRoom(job.model, device))
      return std::nullopt;
    absl::StatusOr<RunOutput> output =
        RunInWorker(job, BackendKind::kOpenCl, device);
    if (!MayBeDeviceFault(output.status())) return output;
    failure = output.status();
    if (IsDeviceFull(failure)) workers_.RemoveIdle(device);
    RETURN_IF_ERROR(devices_.monitor(device)->Examine(job.caller));
  }
  if (!devices_.IsInService(device) || IsDeviceFull(failure))
    return std::nullopt;
  return BlameSecondDeath(failure);
}

absl::StatusOr<RunOutput> Pool::RunInWorker(const Job& job, BackendKind backend,
                                            const DeviceInfo& device) {
  ASSIGN_OR_RETURN(const std::shared_ptr<ModelWorker> worker,
                   workers_.Acquire(job.model, backend, device));
  const bool is_alone = devices_.queue(device).stats().running == 1;
  absl::StatusOr<RunOutput> output =
      worker->Run(job.model, job.request, job.caller, is_alone);
  if (output.ok() || worker->IsUsable()) return output;
  workers_.RemoveUnusable();
  // A run that had to be killed may have waited for a device that hangs.
  DeviceMonitor* monitor = devices_.monitor(device);
  if (monitor != nullptr && (absl::IsDeadlineExceeded(output.status()) ||
                             absl::IsCancelled(output.status()))) {
    monitor->Suspect();
  }
  return output;
}

PoolStats Pool::stats() const {
  PoolStats stats = {.queues = devices_.QueueStates(),
                     .workers = workers_.size()};
  stats.queues.push_back(validation_queue_.stats());
  for (DeviceInfo& device : devices_.Current()) {
    const int64_t used_bytes = workers_.DeviceBytes(device);
    stats.devices.push_back({std::move(device), used_bytes});
  }
  return stats;
}

}  // namespace assay
