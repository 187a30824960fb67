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
#include "backends/pool/launcher.h"
#include "backends/pool/model_source.h"

namespace assay {

class ModelWorker;

struct CacheStats {
  int workers = 0;
  // The host's memory that they hold, and what it may come to.
  int64_t bytes = 0;
  int64_t budget_bytes = 0;
  // Since the start: runs that found their worker, those that started one, and
  // workers that were ended to make room.
  int64_t hits = 0;
  int64_t misses = 0;
  int64_t evictions = 0;
};

// The workers that hold models. One that is taken out of the cache lives on
// until its last run is over. Thread-safe.
class WorkerCache {
 public:
  // `launcher` must outlive it and its workers.
  explicit WorkerCache(const Launcher& launcher);

  // Starts the worker if there is none. Ends those that have been idle longest
  // to stay within Limits::max_workers and the memory budget;
  // RESOURCE_EXHAUSTED if busy ones leave no room.
  absl::StatusOr<std::shared_ptr<ModelWorker>> Acquire(
      const ModelSource& model, BackendKind backend, const DeviceInfo& device);

  // Ends idle workers, the longest idle first, until the OpenCL device's memory
  // holds the others and the model. False if busy ones leave it no room to
  // load.
  bool MakeRoom(const ModelSource& model, const DeviceInfo& device);

  void RemoveModel(const std::string& model_id);
  void RemoveDevice(const DeviceInfo& device);
  void RemoveIdle(const DeviceInfo& device);
  void RemoveUnusable();

  // Measures the workers anew, and ends idle ones while they are over the
  // budget. The one that was used last stays.
  void Trim();

  CacheStats stats() const;
  bool Holds(const std::string& model_id, const DeviceInfo& device) const;
  // The memory that the workers hold on an OpenCL device.
  int64_t DeviceBytes(const DeviceInfo& device) const;

 private:
  struct Key {
    std::string model_id;
    BackendKind backend;
    int device_index;

    bool IsOn(const DeviceInfo& device) const {
      return backend == device.backend && device_index == device.index;
    }
    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct Entry {
    std::shared_ptr<ModelWorker> worker;
    uint64_t last_use = 0;

    // References are handed out only under the lock, so an idle one stays idle.
    bool is_idle() const { return worker.use_count() == 1; }
  };

  // These three need `mutex_`. The first gives null if all of those are busy.
  std::shared_ptr<ModelWorker> TakeLongestIdle(
      absl::FunctionRef<bool(const Key&)> among);
  int64_t SumDeviceBytes(const DeviceInfo& device) const;
  int64_t SumHostBytes() const;
  void RemoveIf(absl::FunctionRef<bool(const Key&, const Entry&)> condition);

  const Launcher& launcher_;
  const int64_t budget_bytes_;

  // Ending a worker takes time, so none is destroyed while this is held.
  mutable std::mutex mutex_;
  std::map<Key, Entry> entries_;
  uint64_t uses_ = 0;
  CacheStats counts_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_WORKER_CACHE_H_
