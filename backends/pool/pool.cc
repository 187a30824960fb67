#include "backends/pool/pool.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "backends/catalog.h"
#include "backends/pool/model_worker.h"
#include "backends/pool/protocol.h"
#include "backends/pool/wire.h"
#include "backends/thread_pool.h"
#include "base/status_macros.h"

namespace assay {
namespace {

// With two, one slow run does not hold up all others, and a device can compute
// while the next run's inputs are copied.
constexpr int kLeastSlots = 2;

// A run that is not alone takes one thread.
int CpuSlots() { return std::max(kLeastSlots, AvailableCores()); }

// Starts a worker for `task` alone.
absl::StatusOr<internal::Reply> DoInNewWorker(const internal::Task& task,
                                              std::span<const OpenFile> files,
                                              WorkerRole role,
                                              const WorkerObserver& observer,
                                              const Caller& caller) {
  ASSIGN_OR_RETURN(const std::unique_ptr<WorkerProcess> worker,
                   WorkerProcess::Start(std::move(role), observer));
  internal::Reply reply;
  absl::Status status = worker->SendTask(task, files, caller);
  if (status.ok()) status = worker->control().Receive(reply, caller);
  if (!status.ok()) return worker->Abandon(status);
  RETURN_IF_ERROR(StatusOf(reply));
  return reply;
}

// The first death may have had nothing to do with this request.
template <typename Attempt>
auto RetryOnceIfWorkerDies(const Attempt& attempt) -> decltype(attempt()) {
  if (auto first = attempt(); !absl::IsUnavailable(first.status())) {
    return first;
  }
  auto second = attempt();
  if (!absl::IsUnavailable(second.status())) return second;
  return absl::InternalError(
      absl::StrCat("two workers in a row failed: ", second.status().message()));
}

}  // namespace

absl::StatusOr<std::vector<DeviceInfo>> DiscoverDevices(
    const WorkerObserver& observer) {
  constexpr int kSecondsForDrivers = 30;
  internal::Task task;
  task.mutable_list_devices();
  ASSIGN_OR_RETURN(
      const internal::Reply reply,
      DoInNewWorker(task, {}, {.task = "devices"}, observer,
                    {.deadline = SecondsFromNow(kSecondsForDrivers)}));
  std::vector<DeviceInfo> devices;
  for (const v1::Device& device : reply.devices()) {
    ASSIGN_OR_RETURN(devices.emplace_back(), ToDeviceInfo(device));
  }
  return devices;
}

DeviceInfo PlainCpuDevice() {
  return {.id = "cpu", .kind = "cpu", .compute_units = AvailableCores()};
}

absl::Status CheckInputBytes(int64_t bytes, const Limits& limits) {
  if (bytes <= limits.max_request_bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrFormat("the inputs take %d bytes, past %s", bytes,
                      DescribeLimit(limits, &Limits::max_request_bytes)));
}

Pool::Pool(std::vector<DeviceInfo> devices, const Limits& limits,
           WorkerObserver observer)
    : devices_(std::move(devices)),
      limits_(limits),
      observer_(std::move(observer)),
      validation_queue_("validation", CpuSlots(), limits),
      workers_(limits, observer_) {
  for (const DeviceInfo& device : devices_) {
    const bool is_cpu = device.backend == BackendKind::kCpu;
    device_queues_.try_emplace(device.id, device.id,
                               is_cpu ? CpuSlots() : kLeastSlots, limits);
  }
}

absl::StatusOr<v1::Report> Pool::Validate(const ModelSource& model,
                                          const v1::ValidateOptions& options,
                                          const Caller& caller) {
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
  return std::move(*reply->mutable_report());
}

absl::StatusOr<RunOutput> Pool::Run(const ModelSource& model,
                                    std::string_view backend,
                                    const Request& request,
                                    const Caller& caller) {
  RETURN_IF_ERROR(CheckInputBytes(TotalBytes(request.inputs), limits_));
  ASSIGN_OR_RETURN(const BackendKind kind, ChooseBackend(backend, devices_));
  ASSIGN_OR_RETURN(const DeviceInfo device, LeastBusyDevice(kind));
  ASSIGN_OR_RETURN(const SlotQueue::Slot slot,
                   device_queues_.at(device.id).Acquire(caller));
  return RetryOnceIfWorkerDies([&]() -> absl::StatusOr<RunOutput> {
    ASSIGN_OR_RETURN(const std::shared_ptr<ModelWorker> worker,
                     workers_.Acquire(model.id, kind, device));
    const bool is_alone = device_queues_.at(device.id).stats().running == 1;
    absl::StatusOr<RunOutput> output =
        worker->Run(model, request, caller, is_alone);
    if (!output.ok() && !worker->IsUsable()) workers_.RemoveUnusable();
    return output;
  });
}

PoolStats Pool::stats() const {
  PoolStats stats = {.workers = workers_.size()};
  for (const auto& [id, queue] : device_queues_) {
    stats.queues.push_back(queue.stats());
  }
  stats.queues.push_back(validation_queue_.stats());
  return stats;
}

// Only among devices of the best one's kind: a busy GPU beats an idle emulator.
absl::StatusOr<DeviceInfo> Pool::LeastBusyDevice(BackendKind backend) const {
  std::vector<DeviceInfo> devices = DevicesFor(backend, devices_);
  if (devices.empty()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "this server has no device for the backend ", BackendName(backend)));
  }
  const auto rank = [&](const DeviceInfo& device) {
    const QueueStats queue = device_queues_.at(device.id).stats();
    return std::pair(device.kind != devices.front().kind,
                     queue.running + queue.waiting);
  };
  return *std::ranges::min_element(devices, {}, rank);
}

}  // namespace assay
