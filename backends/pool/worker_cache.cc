#include "backends/pool/worker_cache.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/pool/model_worker.h"
#include "base/status_macros.h"

namespace assay {

WorkerCache::WorkerCache(const Limits& limits, WorkerObserver observer)
    : limits_(limits), observer_(std::move(observer)) {}

absl::StatusOr<std::shared_ptr<ModelWorker>> WorkerCache::Acquire(
    const std::string& model_id, BackendKind backend,
    const DeviceInfo& device) {
  const Key key = {model_id, backend, device.index};
  std::shared_ptr<ModelWorker> evicted;
  const std::scoped_lock lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) {
    found->second.last_use = ++uses_;
    return found->second.worker;
  }
  if (std::ssize(entries_) >= limits_.max_workers) {
    evicted = TakeLongestIdle();
    if (evicted == nullptr) {
      return absl::ResourceExhaustedError(
          absl::StrCat("every worker is busy with another model, at ",
                       DescribeLimit(limits_, &Limits::max_workers)));
    }
  }
  ASSIGN_OR_RETURN(
      std::unique_ptr<WorkerProcess> process,
      WorkerProcess::Start(
          {.task = "run", .model = model_id, .device = device.id}, observer_));
  auto worker = std::make_shared<ModelWorker>(std::move(process), backend,
                                              device.index, limits_);
  entries_[key] = {worker, ++uses_};
  return worker;
}

void WorkerCache::RemoveModel(const std::string& model_id) {
  RemoveIf([&](const Key& key, ModelWorker& /*worker*/) {
    return key.model_id == model_id;
  });
}

void WorkerCache::RemoveUnusable() {
  RemoveIf([](const Key& /*key*/, ModelWorker& worker) {
    return !worker.IsUsable();
  });
}

int WorkerCache::size() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(entries_.size());
}

std::shared_ptr<ModelWorker> WorkerCache::TakeLongestIdle() {
  auto oldest = entries_.end();
  for (auto it = entries_.begin(); it != entries_.end(); ++it) {
    // References are handed out only under the lock, so an idle one stays idle.
    const bool idle = it->second.worker.use_count() == 1;
    if (idle && (oldest == entries_.end() ||
                 it->second.last_use < oldest->second.last_use)) {
      oldest = it;
    }
  }
  if (oldest == entries_.end()) return nullptr;
  return std::move(entries_.extract(oldest).mapped().worker);
}

void WorkerCache::RemoveIf(
    absl::FunctionRef<bool(const Key&, ModelWorker&)> condition) {
  std::vector<std::shared_ptr<ModelWorker>> removed;
  const std::scoped_lock lock(mutex_);
  for (auto it = entries_.begin(); it != entries_.end();) {
    if (condition(it->first, *it->second.worker)) {
      removed.push_back(std::move(it->second.worker));
      it = entries_.erase(it);
    } else {
      ++it;
    }
  }
}

}  // namespace assay
