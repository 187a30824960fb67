#ifndef ASSAY_BACKENDS_POOL_POOL_H_
#define ASSAY_BACKENDS_POOL_POOL_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/service.pb.h"
#include "backends/backend_kind.h"
#include "backends/pool/caller.h"
#include "backends/pool/model_source.h"
#include "backends/pool/run_output.h"
#include "backends/pool/slot_queue.h"
#include "backends/pool/worker_cache.h"
#include "validator/request.h"

namespace assay {

// ListDevices(), in a worker, so that no driver is loaded in this process.
absl::StatusOr<std::vector<DeviceInfo>> DiscoverDevices(
    const WorkerObserver& observer);

// The CPU, as far as it is known without asking a backend.
DeviceInfo PlainCpuDevice();

struct PoolStats {
  // One for each device, and one for validation.
  std::vector<QueueStats> queues;
  // Those that hold a model.
  int workers = 0;
};

// Validates and runs models in worker processes, which are this executable run
// with kWorkerCommand. Work whose worker dies is tried once more in a new one,
// and is then INTERNAL. Thread-safe; no call may outlast the pool.
class Pool {
 public:
  Pool(std::vector<DeviceInfo> devices, const Limits& limits,
       WorkerObserver observer);

  const std::vector<DeviceInfo>& devices() const { return devices_; }

  // Assess(), in a worker that sees no other model.
  absl::StatusOr<v1::Report> Validate(const ModelSource& model,
                                      const v1::ValidateOptions& options,
                                      const Caller& caller);

  // `backend` is as for ChooseBackend(). Fails as Program::Compile() and
  // Session::Run() do, or with RefuseInvalidModel(). The model stays loaded.
  absl::StatusOr<RunOutput> Run(const ModelSource& model,
                                std::string_view backend,
                                const Request& request, const Caller& caller);

  // Ends the model's workers as soon as their runs are over.
  void Unload(const std::string& model_id) { workers_.RemoveModel(model_id); }

  // Clears away workers that died while idle. Otherwise the next run does.
  void Reap() { workers_.RemoveUnusable(); }

  PoolStats stats() const;

 private:
  absl::StatusOr<DeviceInfo> LeastBusyDevice(BackendKind backend) const;

  const std::vector<DeviceInfo> devices_;
  const Limits limits_;
  const WorkerObserver observer_;
  // By device id. The map itself never changes.
  std::map<std::string, SlotQueue> device_queues_;
  SlotQueue validation_queue_;
  WorkerCache workers_;
};

// RESOURCE_EXHAUSTED past Limits::max_request_bytes.
absl::Status CheckInputBytes(int64_t bytes, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_POOL_H_
