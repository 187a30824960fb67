#include "backends/pool/single_task.h"

#include <memory>
#include <utility>

#include "backends/pool/protocol.h"
#include "backends/pool/wire.h"
#include "backends/pool/worker_process.h"
#include "base/status_macros.h"

namespace assay {
namespace {

constexpr int kSecondsForDrivers = 30;

}  // namespace

absl::StatusOr<internal::Reply> DoInNewWorker(const internal::Task& task,
                                              std::span<const OpenFile> files,
                                              WorkerRole role,
                                              const WorkerObserver& observer,
                                              const Caller& caller) {
  ASSIGN_OR_RETURN(const std::unique_ptr<WorkerProcess> worker,
                   WorkerProcess::Start(std::move(role), observer));
  return worker->Do(task, files, caller);
}

absl::StatusOr<std::vector<DeviceInfo>> DiscoverDevices(
    const WorkerObserver& observer) {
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

absl::Status ProbeDevice(const DeviceInfo& device,
                         const WorkerObserver& observer, const Caller& caller) {
  internal::Task task;
  *task.mutable_probe() = ToLoad(device.backend, device.index);
  return DoInNewWorker(task, {}, {.task = "probe", .device = device.id},
                       observer,
                       caller.Until(SecondsFromNow(kSecondsForDrivers)))
      .status();
}

}  // namespace assay
