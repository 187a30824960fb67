#ifndef ASSAY_BACKENDS_POOL_POOL_H_
#define ASSAY_BACKENDS_POOL_POOL_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/service.pb.h"
#include "backends/backend_kind.h"
#include "backends/pool/caller.h"
#include "backends/pool/device_set.h"
#include "backends/pool/model_source.h"
#include "backends/pool/run_output.h"
#include "backends/pool/run_settings.h"
#include "backends/pool/slot_queue.h"
#include "backends/pool/worker_cache.h"
#include "validator/request.h"

namespace assay {

class TrialWorker;

// The CPU, as far as it is known without asking a backend.
DeviceInfo PlainCpuDevice();

struct DeviceStats {
  // With a problem while it is out of service.
  DeviceInfo info;
  // By the workers that hold a model.
  int64_t used_bytes = 0;
};

struct PoolStats {
  // One for each device, and one for validation.
  std::vector<QueueStats> queues;
  // Those that hold a model.
  int workers = 0;
  std::vector<DeviceStats> devices;
  // The memory of the workers that hold a model, and what it may come to.
  int64_t loaded_bytes = 0;
  int64_t loaded_bytes_budget = 0;
  // Since the start: runs that found their model loaded, loads, and workers
  // that were ended to make room.
  int64_t cache_hits = 0;
  int64_t cache_misses = 0;
  int64_t evictions = 0;
  int sequences = 0;
  int quarantined_models = 0;
};

// Validates and runs models in worker processes, which are this executable run
// with kWorkerCommand. Work whose worker dies is tried once more in a new one,
// and is then INTERNAL. Thread-safe; no call may outlast the pool.
class Pool {
 public:
  Pool(std::vector<DeviceInfo> devices, const Limits& limits,
       WorkerObserver observer, const DeviceObserver& device_observer = {});

  // As they were found.
  const std::vector<DeviceInfo>& devices() const { return devices_.all(); }

  // Assess(), in a worker that sees no other model, and then the trial if
  // `options` ask for one. `input_data` is that of the trial's inputs.
  absl::StatusOr<v1::Report> Validate(const ModelSource& model,
                                      const v1::ValidateOptions& options,
                                      const Caller& caller,
                                      ByteSpan input_data = {});

  // Fails as Program::Compile() and
  // Session::Run() do, or with RefuseInvalidModel(). The model stays loaded.
  // Work for OpenCL goes to the CPU if no device is in service and has room.
  absl::StatusOr<RunOutput> Run(const ModelSource& model,
                                const RunSettings& settings,
                                const Request& request, const Caller& caller);

  // Has the model loaded where a request that names no backend would go.
  absl::Status Load(const ModelSource& model, const Caller& caller);

  // FAILED_PRECONDITION, with the reason, while the model is in quarantine.
  absl::Status CheckQuarantine(const std::string& model_id) const;

  // Ends the model's workers as soon as their runs are over, and forgets its
  // sequences and its quarantine.
  void Unload(const std::string& model_id) { workers_.RemoveModel(model_id); }

  // Clears away workers that died while idle. Otherwise the next run does.
  void Reap() { workers_.RemoveUnusable(); }

  PoolStats stats() const;

 private:
  struct Job {
    const ModelSource& model;
    const Request& request;
    const Caller& caller;
  };

  absl::Status RunTrials(TrialWorker& worker, const Caller& caller,
                         v1::Report& report);
  // Empty if the job should go elsewhere: the device is out of service or full.
  std::optional<absl::StatusOr<RunOutput>> RunOnOpenCl(
      const Job& job, const DeviceInfo& device);
  absl::StatusOr<RunOutput> RunInWorker(const Job& job, BackendKind backend,
                                        const DeviceInfo& device);

  const Limits limits_;
  const WorkerObserver observer_;
  SlotQueue validation_queue_;
  WorkerCache workers_;
  // After `workers_`, which its threads use.
  DeviceSet devices_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_POOL_H_
