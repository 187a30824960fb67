#include "backends/pool/worker_cache.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/pool/model_worker.h"
#include "base/status_macros.h"

namespace assay {
namespace {

// A file is mostly weights. Some of them may stay on the host, so a model that
// is larger than the device is still tried, alone.
int64_t ExpectedBytes(const ModelSource& model, const DeviceInfo& device) {
  if (device.backend != BackendKind::kOpenCl) return 0;
  return std::min(model.size_bytes, device.memory_bytes);
}

}  // namespace

WorkerCache::WorkerCache(const Limits& limits, WorkerObserver observer)
    : limits_(limits), observer_(std::move(observer)) {}

absl::StatusOr<std::shared_ptr<ModelWorker>> WorkerCache::Acquire(
    const ModelSource& model, BackendKind backend, const DeviceInfo& device) {
  const Key key = {model.id, backend, device.index};
  std::shared_ptr<ModelWorker> evicted;
  const std::scoped_lock lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) {
    found->second.last_use = ++uses_;
    return found->second.worker;
  }
  if (std::ssize(entries_) >= limits_.max_workers) {
    evicted = TakeLongestIdle([](const Key& /*key*/) { return true; });
    if (evicted == nullptr) {
      return absl::ResourceExhaustedError(
          absl::StrCat("every worker is busy with another model, at ",
                       DescribeLimit(limits_, &Limits::max_workers)));
    }
  }
  ASSIGN_OR_RETURN(
      std::unique_ptr<WorkerProcess> process,
      WorkerProcess::Start(
          {.task = "run", .model = model.id, .device = device.id}, observer_));
  auto worker =
      std::make_shared<ModelWorker>(std::move(process), backend, device.index,
                                    ExpectedBytes(model, device), limits_);
  entries_[key] = {worker, ++uses_};
  return worker;
}

bool WorkerCache::MakeRoom(const ModelSource& model, const DeviceInfo& device) {
  const Key own = {model.id, device.backend, device.index};
  std::vector<std::shared_ptr<ModelWorker>> evicted;
  const std::scoped_lock lock(mutex_);
  const bool is_loaded = entries_.contains(own);
  const int64_t room =
      device.memory_bytes - (is_loaded ? 0 : ExpectedBytes(model, device));
  while (SumDeviceBytes(device) > room) {
    evicted.push_back(TakeLongestIdle(
        [&](const Key& key) { return key.IsOn(device) && key != own; }));
    if (evicted.back() == nullptr) return is_loaded;
  }
  return true;
}

void WorkerCache::RemoveModel(const std::string& model_id) {
  RemoveIf([&](const Key& key, const Entry& /*entry*/) {
    return key.model_id == model_id;
  });
}

void WorkerCache::RemoveDevice(const DeviceInfo& device) {
  RemoveIf(
      [&](const Key& key, const Entry& /*entry*/) { return key.IsOn(device); });
}

void WorkerCache::RemoveIdle(const DeviceInfo& device) {
  RemoveIf([&](const Key& key, const Entry& entry) {
    return key.IsOn(device) && entry.is_idle();
  });
}

void WorkerCache::RemoveUnusable() {
  RemoveIf([](const Key& /*key*/, const Entry& entry) {
    return !entry.worker->IsUsable();
  });
}

int WorkerCache::size() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(entries_.size());
}

bool WorkerCache::Holds(const std::string& model_id,
                        const DeviceInfo& device) const {
  const std::scoped_lock lock(mutex_);
  return entries_.contains({model_id, device.backend, device.index});
}

int64_t WorkerCache::DeviceBytes(const DeviceInfo& device) const {
  const std::scoped_lock lock(mutex_);
  return SumDeviceBytes(device);
}

std::shared_ptr<ModelWorker> WorkerCache::TakeLongestIdle(
    absl::FunctionRef<bool(const Key&)> among) {
  auto oldest = entries_.end();
  for (auto it = entries_.begin(); it != entries_.end(); ++it) {
    if (it->second.is_idle() && among(it->first) &&
        (oldest == entries_.end() ||
         it->second.last_use < oldest->second.last_use)) {
      oldest = it;
    }
  }
  if (oldest == entries_.end()) return nullptr;
  return std::move(entries_.extract(oldest).mapped().worker);
}

int64_t WorkerCache::SumDeviceBytes(const DeviceInfo& device) const {
  int64_t bytes = 0;
  for (const auto& [key, entry] : entries_) {
    if (key.IsOn(device)) bytes += entry.worker->device_bytes();
  }
  return bytes;
}

void WorkerCache::RemoveIf(
    absl::FunctionRef<bool(const Key&, const Entry&)> condition) {
  std::vector<std::shared_ptr<ModelWorker>> removed;
  const std::scoped_lock lock(mutex_);
  for (auto it = entries_.begin(); it != entries_.end();) {
    if (condition(it->first, it->second)) {
      removed.push_back(std::move(it->second.worker));
      it = entries_.erase(it);
    } else {
      ++it;
    }
  }
}

}  // namespace assay
