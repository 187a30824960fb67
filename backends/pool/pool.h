#ifndef ASSAY_BACKENDS_POOL_POOL_H_
#define ASSAY_BACKENDS_POOL_POOL_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/service.pb.h"
#include "backends/backend_kind.h"
#include "backends/pool/caller.h"
#include "backends/pool/device_set.h"
#include "backends/pool/launcher.h"
#include "backends/pool/model_source.h"
#include "backends/pool/quarantine.h"
#include "backends/pool/run_output.h"
#include "backends/pool/run_settings.h"
#include "backends/pool/slot_queue.h"
#include "backends/pool/worker_cache.h"
#include "validator/request.h"

namespace assay {

class Lane;
class Sequences;
class TrialWorker;
struct Sequence;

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
  std::vector<DeviceStats> devices;
  CacheStats cache;
  int sequences = 0;
  int quarantined_models = 0;
};

// Validates and runs models in worker processes, which are this executable run
// with kWorkerCommand. Work whose worker dies is tried once more in a new one,
// and is then INTERNAL. Thread-safe; no call may outlast the pool.
class Pool {
 public:
  Pool(std::vector<DeviceInfo> devices, Launcher launcher,
       const DeviceObserver& device_observer = {});
  ~Pool();

  // As they were found.
  const std::vector<DeviceInfo>& devices() const { return devices_.all(); }

  // Assess(), in a worker that sees no other model, and then the trial if
  // `options` ask for one. `input_data` is that of the trial's inputs.
  absl::StatusOr<v1::Report> Validate(const ModelSource& model,
                                      const v1::ValidateOptions& options,
                                      const Caller& caller,
                                      ByteSpan input_data = {});

  // Fails as Program::Compile() and Session::Run() do, or with
  // RefuseInvalidModel(). The model stays loaded. Work for OpenCL goes to the
  // CPU if no device is in service and has room. Requests to a batchable model
  // that wait at the same time may share a run.
  absl::StatusOr<RunOutput> Run(const ModelSource& model,
                                const RunSettings& settings,
                                const Request& request, const Caller& caller);

  // Has the model loaded where a request for `backend` would go.
  absl::Status Load(const ModelSource& model, const std::string& backend,
                    const Caller& caller);

  // FAILED_PRECONDITION, with the reason, while the model is in quarantine.
  absl::Status CheckQuarantine(const std::string& model_id) const {
    return quarantine_.Check(model_id);
  }

  // Ends the model's workers as soon as their runs are over, and forgets its
  // sequences and its quarantine.
  void Unload(const std::string& model_id);

  // Clears away dead workers, idle sequences, and what is over the memory
  // budget. To be called now and then.
  void Tend();

  PoolStats stats() const;

 private:
  struct Job {
    const ModelSource& model;
    // Null to only load the model.
    const Request* request;
    const Caller& caller;
    // Set if the job is one of its steps.
    Sequence* sequence = nullptr;

    Clock::time_point start = Clock::now();
    // It was the first to see its last worker die.
    bool saw_death = false;
  };

  absl::Status RunTrials(TrialWorker& worker, const Caller& caller,
                         v1::Report& report);

  absl::StatusOr<RunOutput> Place(Job& job, const std::string& backend);
  // Empty if the job should go elsewhere: the device is out of service or full.
  std::optional<absl::StatusOr<RunOutput>> RunOnOpenCl(
      Job& job, const DeviceInfo& device);
  // Calls `run` with a slot, unless another job's run serves this one too.
  template <typename Run>
  auto WithSlot(const Job& job, BackendKind backend, const DeviceInfo& device,
                const Run& run) -> decltype(run(SlotQueue::Slot()));
  absl::StatusOr<RunOutput> RunInWorker(Job& job, BackendKind backend,
                                        const DeviceInfo& device,
                                        const SlotQueue::Slot& slot);
  absl::StatusOr<RunOutput> RunOnLane(
      const Job& job, BackendKind backend, const DeviceInfo& device,
      const SlotQueue::Slot& slot, const std::shared_ptr<ModelWorker>& worker);
  void BlameModel(Job& job, const absl::Status& failure);

  absl::StatusOr<RunOutput> RunStep(Job& job, const RunSettings& settings);
  absl::StatusOr<RunOutput> Continue(Job& job, Sequence& sequence);

  const Launcher launcher_;
  const Limits& limits_ = launcher_.limits;
  SlotQueue validation_queue_;
  WorkerCache workers_;
  Quarantine quarantine_;
  const std::unique_ptr<Sequences> sequences_;
  // After `workers_`, which its threads use.
  DeviceSet devices_;
  const BackendKind default_backend_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_POOL_H_
