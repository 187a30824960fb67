#include "server/pool_events.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "backends/pool/single_task.h"
#include "backends/sandbox/file_access.h"
#include "server/log.h"

namespace assay {
namespace {

// A driver that crashes or hangs must not keep the CPU from serving.
std::vector<DeviceInfo> FindDevices(const Launcher& launcher) {
  absl::StatusOr<std::vector<DeviceInfo>> devices = DiscoverDevices(launcher);
  if (!devices.ok()) {
    Log(LogLevel::kWarning, "device_discovery_failed",
        {{"error", devices.status().ToString()}});
    return {PlainCpuDevice()};
  }
  for (const DeviceInfo& device : *devices) {
    if (device.backend == BackendKind::kOpenCl && launcher.sandbox.is_on &&
        !CanRestrictFiles()) {
      Log(LogLevel::kWarning, "sandbox_incomplete",
          {{"device", device.id},
           {"error",
            "this kernel has no Landlock, so the device's workers can open any "
            "file that the server can"}});
    }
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

Pool StartObservedPool(const Limits& limits, const SandboxOptions& sandbox,
                       Metrics& metrics) {
  const Launcher launcher = {limits, sandbox, Observer(metrics)};
  return {FindDevices(launcher), launcher, LogHealth};
}

}  // namespace assay
