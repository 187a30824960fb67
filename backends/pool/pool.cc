#include "backends/pool/pool.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/catalog.h"
#include "backends/device_status.h"
#include "backends/pool/model_worker.h"
#include "backends/pool/protocol.h"
#include "backends/pool/retry.h"
#include "backends/pool/single_task.h"
#include "backends/pool/trial_worker.h"
#include "backends/thread_pool.h"
#include "backends/trial/trial_report.h"
#include "base/status_macros.h"
#include "validator/passes/request_checks.h"

namespace assay {
namespace {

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

absl::StatusOr<RunOutput> Pool::Run(const ModelSource& model,
                                    const RunSettings& settings,
                                    const Request& request,
                                    const Caller& caller) {
  RETURN_IF_ERROR(CheckInputBytes(TotalBytes(request.inputs), limits_));
  ASSIGN_OR_RETURN(BackendKind kind,
                   ChooseBackend(settings.backend, devices()));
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

absl::Status Pool::Load(const ModelSource& /*model*/, const Caller& caller) {
  return caller.Check();
}

absl::Status Pool::CheckQuarantine(const std::string& /*model_id*/) const {
  return absl::OkStatus();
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
