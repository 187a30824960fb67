#ifndef ASSAY_BACKENDS_POOL_SINGLE_TASK_H_
#define ASSAY_BACKENDS_POOL_SINGLE_TASK_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/internal/worker.pb.h"
#include "backends/backend_kind.h"
#include "backends/pool/caller.h"
#include "backends/pool/launcher.h"
#include "backends/pool/model_source.h"

// Work that gets a worker of its own, so that no driver is loaded and no model
// is read in this process.
namespace assay {

absl::StatusOr<internal::Reply> DoInNewWorker(const internal::Task& task,
                                              std::span<const OpenFile> files,
                                              WorkerRole role,
                                              const Launcher& launcher,
                                              const Caller& caller);

// ListDevices().
absl::StatusOr<std::vector<DeviceInfo>> DiscoverDevices(
    const Launcher& launcher);

// ProbeOpenClDevice().
absl::Status ProbeDevice(const DeviceInfo& device, const Launcher& launcher,
                         const Caller& caller);

// NamedFiles(). Whatever the worker says, each is relative and has no "..".
absl::StatusOr<std::vector<std::string>> AskForNamedFiles(
    const OpenFile& model, const Launcher& launcher);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_SINGLE_TASK_H_
