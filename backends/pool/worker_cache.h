#ifndef ASSAY_BACKENDS_POOL_WORKER_CACHE_H_
#define ASSAY_BACKENDS_POOL_WORKER_CACHE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "backends/backend_kind.h"
#include "backends/pool/worker_event.h"
#include "validator/ir/limits.h"

namespace assay {

class ModelWorker;

// The workers that hold models. One that is taken out of the cache lives on
// until its last run is over. Thread-safe.
class WorkerCache {
 public:
  WorkerCache(const Limits& limits, WorkerObserver observer);

  // Starts the worker if there is none. At Limits::max_workers, ends the one
  // that has been idle longest; RESOURCE_EXHAUSTED if all are busy.
  absl::StatusOr<std::shared_ptr<ModelWorker>> Acquire(
      const std::string& model_id, BackendKind backend,
      const DeviceInfo& device);

  void RemoveModel(const std::string& model_id);
  void RemoveUnusable();

  int size() const;

 private:
  struct Key {
    std::string model_id;
    BackendKind backend;
    int device_index;

    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct Entry {
    std::shared_ptr<ModelWorker> worker;
    uint64_t last_use = 0;
  };

  // Needs `mutex_`. Null if every worker is busy.
  std::shared_ptr<ModelWorker> TakeLongestIdle();
  void RemoveIf(absl::FunctionRef<bool(const Key&, ModelWorker&)> condition);

  const Limits limits_;
  const WorkerObserver observer_;

  // Ending a worker takes time, so none is destroyed while this is held.
  mutable std::mutex mutex_;
  std::map<Key, Entry> entries_;
  uint64_t uses_ = 0;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_WORKER_CACHE_H_
