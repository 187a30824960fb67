#include "server/pool_events.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/pool/single_task.h"
#include "server/log.h"

namespace assay {
namespace {

// A driver that crashes or hangs must not keep the CPU from serving.
std::vector<DeviceInfo> FindDevices(const WorkerObserver& observer) {
  absl::StatusOr<std::vector<DeviceInfo>> devices = DiscoverDevices(observer);
  if (!devices.ok()) {
    Log(LogLevel::kWarning, "device_discovery_failed",
        {{"error", devices.status().ToString()}});
    return {PlainCpuDevice()};
  }
  for (const DeviceInfo& device : *devices) {
    if (device.problem.empty()) continue;
    Log(LogLevel::kWarning, "device_rejected",
        {{"device", device.id}, {"error", device.problem}});
  }
  return *std::move(devices);
}

void LogHealth(const DeviceInfo& device, const absl::Status& health) {
  if (health.ok()) {
    Log(LogLevel::kInfo, "device_restored", {{"device", device.id}});
  } else {
    Log(LogLevel::kError, "device_failed",
        {{"device", device.id}, {"error", std::string(health.message())}});
  }
}

WorkerObserver Observer(Metrics& metrics) {
  return [&metrics](const WorkerEvent& event) {
    metrics.RecordWorkerEvent(event.kind);
    const bool failed = event.kind == WorkerEvent::Kind::kStuck ||
                        event.kind == WorkerEvent::Kind::kDied;
    // The other workers last a moment, and matter only when they fail.
    if (!failed && event.role.task != "run") return;
    Log(failed ? LogLevel::kWarning : LogLevel::kInfo,
        absl::StrCat("worker_", WorkerEventName(event.kind)).c_str(),
        {{"pid", event.pid},
         {"task", event.role.task},
         {"model", event.role.model},
         {"device", event.role.device},
         {"cause", event.cause}});
  };
}

}  // namespace

Pool StartObservedPool(const Limits& limits, Metrics& metrics) {
  const WorkerObserver observer = Observer(metrics);
  return {FindDevices(observer), limits, observer, LogHealth};
}

}  // namespace assay
