#ifndef ASSAY_BACKENDS_POOL_MODEL_WORKER_H_
#define ASSAY_BACKENDS_POOL_MODEL_WORKER_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/backend_kind.h"
#include "backends/pool/lane.h"
#include "backends/pool/run_output.h"
#include "backends/pool/worker_process.h"

namespace assay {

// A worker that holds one model on one backend and device. Thread-safe.
class ModelWorker {
 public:
  // `expected_bytes` stand for device_bytes() until the model is loaded.
  ModelWorker(std::unique_ptr<WorkerProcess> process, BackendKind backend,
              int device_index, int64_t expected_bytes, const Limits& limits);

  // Loads `model` first if that is still to do. A load outlasts a caller who
  // leaves, so that short deadlines cannot keep a model from ever loading.
  // UNAVAILABLE means that the worker died, and that another might succeed.
  absl::StatusOr<RunOutput> Run(const ModelSource& model,
                                const Request& request, const Caller& caller,
                                bool has_all_cores);

  // False once the worker has ended, has failed to load its model, or has had
  // an error from its device, which may have spoilt its context.
  bool IsUsable();

  // The device's memory that the worker held when it last answered.
  int64_t device_bytes() const { return device_bytes_; }

 private:
  absl::StatusOr<Lane> TakeLane(const ModelSource& model, const Caller& caller);
  // These three need `control_mutex_`.
  absl::Status AwaitLoad(const ModelSource& model, const Caller& caller);
  absl::Status StartLoad(const ModelSource& model);
  absl::Status FinishLoad(absl::Status outcome);

  absl::StatusOr<internal::Reply> Exchange(Lane& lane, const Request& request,
                                           const Caller& caller);
  void Note(const internal::Reply& reply);
  absl::StatusOr<RunOutput> CopyOutputs(Lane& lane, internal::Reply reply);

  const std::unique_ptr<WorkerProcess> process_;
  const BackendKind backend_;
  const int device_index_;
  const Limits limits_;

  std::timed_mutex control_mutex_;
  // Set when the load starts.
  std::optional<Clock::time_point> load_deadline_;
  std::optional<absl::Status> load_outcome_;
  std::atomic<bool> failed_ = false;
  std::atomic<int64_t> device_bytes_;

  std::mutex lanes_mutex_;
  std::vector<Lane> idle_lanes_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_MODEL_WORKER_H_
