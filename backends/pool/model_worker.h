#ifndef ASSAY_BACKENDS_POOL_MODEL_WORKER_H_
#define ASSAY_BACKENDS_POOL_MODEL_WORKER_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/backend_kind.h"
#include "backends/pool/lane.h"
#include "backends/pool/row_batch.h"
#include "backends/pool/run_output.h"
#include "backends/pool/worker_process.h"

namespace assay {

// A worker that holds one model on one backend and device. UNAVAILABLE means
// that it died, and that another might succeed. Thread-safe.
class ModelWorker {
 public:
  struct RunMode {
    // As in Lane.
    bool has_all_cores = false;
    bool continues = false;
  };

  // `limits` must outlive it.
  ModelWorker(std::unique_ptr<WorkerProcess> process, BackendKind backend,
              const DeviceInfo& device, const ModelSource& model,
              const Limits& limits);

  // Loads `model` first if that is still to do. A load outlasts a caller who
  // leaves, so that short deadlines cannot keep a model from ever loading.
  absl::StatusOr<Lane> TakeLane(const ModelSource& model, const Caller& caller);
  void GiveBack(Lane lane);

  // Empties `lane` if it is of no more use.
  absl::StatusOr<RunOutput> Run(std::optional<Lane>& lane,
                                const Request& request, const Caller& caller,
                                RunMode mode);

  // False once the worker has ended, has failed to load its model, or has had
  // an error from its device, which may have spoilt its context.
  bool IsUsable();
  // True for the first of the requests that its death failed.
  bool ClaimDeath() { return !is_death_claimed_.exchange(true); }

  bool is_loaded() const { return is_loaded_; }
  // False until the model is loaded.
  bool is_batchable() const { return is_batchable_; }
  JoiningAdvisor& advisor() { return advisor_; }

  // The device's memory that the worker held when it last answered.
  int64_t device_bytes() const { return device_bytes_; }
  // The host's memory that it held at the last Measure(), and at least the size
  // of the model's files.
  int64_t host_bytes() const { return host_bytes_; }
  void Measure() {
    host_bytes_ = std::max(file_bytes_, process_->ResidentBytes());
  }

 private:
  // These three need `control_mutex_`.
  absl::Status AwaitLoad(const ModelSource& model, const Caller& caller);
  absl::Status StartLoad(const ModelSource& model);
  absl::Status FinishLoad(absl::Status outcome);

  absl::StatusOr<internal::Reply> Exchange(Lane& lane, const Request& request,
                                           const Caller& caller);
  void Note(const internal::Reply& reply);
  absl::StatusOr<RunOutput> CopyOutputs(Lane& lane, internal::Reply reply,
                                        const Caller& caller);

  const std::unique_ptr<WorkerProcess> process_;
  const BackendKind backend_;
  const int device_index_;
  const int64_t file_bytes_;
  const Limits& limits_;

  std::timed_mutex control_mutex_;
  // Set when the load starts.
  std::optional<Clock::time_point> load_deadline_;
  std::optional<absl::Status> load_outcome_;

  std::atomic<bool> is_loaded_ = false;
  std::atomic<bool> is_batchable_ = false;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> is_death_claimed_ = false;
  std::atomic<int64_t> device_bytes_;
  std::atomic<int64_t> host_bytes_;
  JoiningAdvisor advisor_;

  std::mutex lanes_mutex_;
  std::vector<Lane> idle_lanes_;
};

// What the model is taken to need of the device's memory until it is loaded.
int64_t ExpectedDeviceBytes(const ModelSource& model, const DeviceInfo& device);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_MODEL_WORKER_H_
