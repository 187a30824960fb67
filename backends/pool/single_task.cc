#include "backends/pool/single_task.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/pool/protocol.h"
#include "backends/pool/retry.h"
#include "backends/pool/wire.h"
#include "backends/pool/worker_process.h"
#include "base/status_macros.h"

namespace assay {
namespace {

constexpr int kSecondsForDrivers = 30;

bool StaysInFolder(const std::filesystem::path& name) {
  return name.is_relative() && name.native().find('\0') == std::string::npos &&
         std::ranges::find(name, "..") == name.end();
}

}  // namespace

absl::StatusOr<internal::Reply> DoInNewWorker(const internal::Task& task,
                                              std::span<const OpenFile> files,
                                              WorkerRole role,
                                              const Launcher& launcher,
                                              const Caller& caller) {
  ASSIGN_OR_RETURN(const std::unique_ptr<WorkerProcess> worker,
                   WorkerProcess::Start(std::move(role), launcher));
  return worker->Do(task, files, caller);
}

absl::StatusOr<std::vector<DeviceInfo>> DiscoverDevices(
    const Launcher& launcher) {
  internal::Task task;
  task.mutable_list_devices();
  task.set_needs_driver(true);
  ASSIGN_OR_RETURN(
      const internal::Reply reply,
      DoInNewWorker(task, {}, {.task = "devices"}, launcher,
                    {.deadline = SecondsFromNow(kSecondsForDrivers)}));
  std::vector<DeviceInfo> devices;
  for (const v1::Device& device : reply.devices()) {
    ASSIGN_OR_RETURN(devices.emplace_back(), ToDeviceInfo(device));
  }
  return devices;
}

absl::Status ProbeDevice(const DeviceInfo& device, const Launcher& launcher,
                         const Caller& caller) {
  internal::Task task;
  *task.mutable_probe() = ToLoad(device.backend, device.index);
  task.set_needs_driver(true);
  return DoInNewWorker(task, {}, {.task = "probe", .device = device.id},
                       launcher,
                       caller.Until(SecondsFromNow(kSecondsForDrivers)))
      .status();
}

absl::StatusOr<std::vector<std::string>> AskForNamedFiles(
    const OpenFile& model, const Launcher& launcher) {
  internal::Task task;
  task.set_name_files(true);
  ASSIGN_OR_RETURN(
      const internal::Reply reply, RetryOnceIfWorkerDies([&] {
        return DoInNewWorker(
            task, {&model, 1}, {.task = "validate"}, launcher,
            {.deadline = SecondsFromNow(launcher.limits.max_run_seconds)});
      }));
  if (reply.file_names_size() >= launcher.limits.max_model_files) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the model has more files than ",
                     DescribeLimit(launcher.limits, &Limits::max_model_files)));
  }
  std::vector<std::string> names;
  std::ranges::copy_if(reply.file_names(), std::back_inserter(names),
                       StaysInFolder);
  return names;
}

}  // namespace assay
