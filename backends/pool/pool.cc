#include "backends/pool/pool.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/catalog.h"
#include "backends/device_status.h"
#include "backends/pool/retry.h"
#include "backends/pool/sequences.h"
#include "backends/pool/shared_run.h"
#include "backends/thread_pool.h"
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

Pool::Pool(std::vector<DeviceInfo> devices, Launcher launcher,
           const DeviceObserver& device_observer)
    : launcher_(std::move(launcher)),
      validation_queue_("validation", CpuSlots(), limits_),
      workers_(launcher_),
      quarantine_(limits_),
      sequences_(std::make_unique<Sequences>(limits_)),
      devices_(std::move(devices), launcher_, workers_, device_observer),
      default_backend_(*ChooseBackend("", devices_.all())) {}

Pool::~Pool() = default;

absl::StatusOr<RunOutput> Pool::Run(const ModelSource& model,
                                    const RunSettings& settings,
                                    const Request& request,
                                    const Caller& caller) {
  RETURN_IF_ERROR(CheckInputBytes(TotalBytes(request.inputs), limits_));
  Job job = {model, &request, caller};
  ASSIGN_OR_RETURN(RunOutput output, settings.sequence
                                         ? RunStep(job, settings)
                                         : Place(job, settings.backend));
  quarantine_.Clear(model.id);
  return output;
}

absl::Status Pool::Load(const ModelSource& model, const std::string& backend,
                        const Caller& caller) {
  Job job = {model, nullptr, caller};
  return Place(job, backend).status();
}

template <typename Run>
auto Pool::WithSlot(const Job& job, BackendKind backend,
                    const DeviceInfo& device, const Run& run)
    -> decltype(run(SlotQueue::Slot())) {
  std::optional<Passenger> passenger;
  if (job.request != nullptr && job.sequence == nullptr)
    passenger.emplace(*job.request, backend);
  ASSIGN_OR_RETURN(
      const SlotQueue::Slot slot,
      devices_.queue(device).Acquire(job.model.id, job.caller,
                                     passenger ? &*passenger : nullptr));
  if (slot != nullptr) return run(slot);
  RunOutput& output = *passenger->output;
  RunTimes& times = output.times;
  times.queue =
      Clock::now() - job.start - times.input - times.compute - times.output;
  for (const std::string& data : output.data) {
    if (job.caller.reserve)
      RETURN_IF_ERROR(job.caller.reserve(std::ssize(data)));
  }
  return std::move(output);
}

absl::StatusOr<RunOutput> Pool::Place(Job& job, const std::string& backend) {
  RETURN_IF_ERROR(quarantine_.Check(job.model.id));
  BackendKind kind = default_backend_;
  if (!backend.empty()) {
    ASSIGN_OR_RETURN(kind, ChooseBackend(backend, devices()));
  }
  if (kind == BackendKind::kOpenCl) {
    for (const DeviceInfo* device : devices_.Rank(job.model.id)) {
      if (auto output = RunOnOpenCl(job, *device)) return *std::move(output);
    }
    kind = BackendKind::kCpu;
  }
  const auto cpu =
      std::ranges::find(devices(), BackendKind::kCpu, &DeviceInfo::backend);
  if (cpu == devices().end()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "this server has no device for the backend ", BackendName(kind)));
  }
  return WithSlot(job, kind, *cpu, [&](const SlotQueue::Slot& slot) {
    return RetryOnceIfWorkerDies([&] {
      absl::StatusOr<RunOutput> output = RunInWorker(job, kind, *cpu, slot);
      BlameModel(job, output.status());
      return output;
    });
  });
}

// After a failure that may be the device's, a probe tells whose it was. If the
// device is sound, a new worker tries once more.
std::optional<absl::StatusOr<RunOutput>> Pool::RunOnOpenCl(
    Job& job, const DeviceInfo& device) {
  using Result = std::optional<absl::StatusOr<RunOutput>>;
  const auto run = [&](const SlotQueue::Slot& slot) -> Result {
    absl::Status failure;
    for (int attempt = 0; attempt < 2; ++attempt) {
      if (!devices_.IsInService(device) ||
          !workers_.MakeRoom(job.model, device))
        return std::nullopt;
      absl::StatusOr<RunOutput> output =
          RunInWorker(job, BackendKind::kOpenCl, device, slot);
      if (!MayBeDeviceFault(output.status())) return output;
      failure = output.status();
      if (IsDeviceFull(failure)) workers_.RemoveIdle(device);
      RETURN_IF_ERROR(devices_.monitor(device)->Examine(job.caller));
      if (devices_.IsInService(device)) BlameModel(job, failure);
    }
    if (!devices_.IsInService(device) || IsDeviceFull(failure))
      return std::nullopt;
    return BlameSecondDeath(failure);
  };
  return WithSlot(job, BackendKind::kOpenCl, device, run);
}

absl::StatusOr<RunOutput> Pool::RunInWorker(Job& job, BackendKind backend,
                                            const DeviceInfo& device,
                                            const SlotQueue::Slot& slot) {
  job.saw_death = false;
  // It may have begun while the job waited.
  RETURN_IF_ERROR(quarantine_.Check(job.model.id));
  ASSIGN_OR_RETURN(const std::shared_ptr<ModelWorker> worker,
                   workers_.Acquire(job.model, backend, device));
  absl::StatusOr<RunOutput> output =
      RunOnLane(job, backend, device, slot, worker);
  if (output.ok() || worker->IsUsable()) return output;
  job.saw_death = absl::IsUnavailable(output.status()) && worker->ClaimDeath();
  workers_.RemoveUnusable();
  // A run that had to be killed may have waited for a device that hangs.
  DeviceMonitor* monitor = devices_.monitor(device);
  if (monitor != nullptr && (absl::IsDeadlineExceeded(output.status()) ||
                             absl::IsCancelled(output.status()))) {
    monitor->Suspect();
  }
  return output;
}

absl::StatusOr<RunOutput> Pool::RunOnLane(
    const Job& job, BackendKind backend, const DeviceInfo& device,
    const SlotQueue::Slot& slot, const std::shared_ptr<ModelWorker>& worker) {
  const Clock::time_point turn = Clock::now();
  const bool was_loaded = worker->is_loaded();
  ASSIGN_OR_RETURN(std::optional<Lane> lane,
                   worker->TakeLane(job.model, job.caller));
  const Clock::duration load =
      was_loaded ? Clock::duration() : Clock::now() - turn;
  // Only now is it known what the model takes.
  if (!was_loaded) workers_.Trim();

  absl::StatusOr<RunOutput> output = RunOutput();
  if (job.sequence != nullptr) {
    output = worker->Run(lane, *job.request, job.caller, {});
  } else if (job.request != nullptr) {
    output = RunWithPassengers(*worker, lane, backend, devices_.queue(device),
                               slot, *job.request, job.caller, limits_);
  }
  if (output.ok()) {
    output->times.queue = turn - job.start;
    output->times.load = load;
  }
  if (output.ok() && job.sequence != nullptr) {
    job.sequence->worker = worker;
    job.sequence->device = &device;
    job.sequence->lane = std::move(lane);
  } else if (lane) {
    worker->GiveBack(*std::move(lane));
  }
  return output;
}

void Pool::BlameModel(Job& job, const absl::Status& failure) {
  if (std::exchange(job.saw_death, false))
    quarantine_.RecordDeath(job.model.id, failure);
}

void Pool::Unload(const std::string& model_id) {
  sequences_->RemoveModel(model_id);
  workers_.RemoveModel(model_id);
  quarantine_.Clear(model_id);
}

void Pool::Tend() {
  sequences_->RemoveIdle();
  workers_.RemoveUnusable();
  workers_.Trim();
}

PoolStats Pool::stats() const {
  PoolStats stats = {.queues = devices_.QueueStates(),
                     .cache = workers_.stats(),
                     .sequences = sequences_->size(),
                     .quarantined_models = quarantine_.size()};
  stats.queues.push_back(validation_queue_.stats());
  for (DeviceInfo& device : devices_.Current()) {
    const int64_t used_bytes = workers_.DeviceBytes(device);
    stats.devices.push_back({std::move(device), used_bytes});
  }
  return stats;
}

}  // namespace assay
