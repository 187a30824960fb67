#include "backends/pool/worker_cache.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "backends/container_limits.h"
#include "backends/pool/model_worker.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay {
WorkerCache::WorkerCache(const Launcher& launcher)
    : launcher_(launcher),
      budget_bytes_(std::min(launcher.limits.max_loaded_bytes,
                             AvailableMemory("/") / 4 * 3)) {}

absl::StatusOr<std::shared_ptr<ModelWorker>> WorkerCache::Acquire(
    const ModelSource& model, BackendKind backend, const DeviceInfo& device) {
  const Limits& limits = launcher_.limits;
  const Key key = {model.id, backend, device.index};
  std::vector<std::shared_ptr<ModelWorker>> evicted;
  const std::scoped_lock lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) {
    ++counts_.hits;
    found->second.last_use = ++uses_;
    return found->second.worker;
  }
  const auto evict = [&] {
    return evicted.emplace_back(
               TakeLongestIdle([](const Key&) { return true; })) != nullptr;
  };
  if (std::ssize(entries_) >= limits.max_workers && !evict()) {
    return absl::ResourceExhaustedError(
        absl::StrCat("every worker is busy with another model, at ",
                     DescribeLimit(limits, &Limits::max_workers)));
  }
  while (model.size_bytes > budget_bytes_ - SumHostBytes()) {
    if (model.size_bytes <= budget_bytes_ && evict()) continue;
    return absl::ResourceExhaustedError(absl::StrFormat(
        "the model's %s do not fit beside the %s of those that are loaded: all "
        "may take %s, by --max-loaded-bytes and the container's memory",
        HumanBytes(model.size_bytes), HumanBytes(SumHostBytes()),
        HumanBytes(budget_bytes_)));
  }
  ASSIGN_OR_RETURN(
      std::unique_ptr<WorkerProcess> process,
      WorkerProcess::Start(
          {.task = "run", .model = model.id, .device = device.id}, launcher_));
  auto worker = std::make_shared<ModelWorker>(std::move(process), backend,
                                              device, model, limits);
  ++counts_.misses;
  entries_[key] = {worker, ++uses_};
  return worker;
}

bool WorkerCache::MakeRoom(const ModelSource& model, const DeviceInfo& device) {
  const Key own = {model.id, device.backend, device.index};
  std::vector<std::shared_ptr<ModelWorker>> evicted;
  const std::scoped_lock lock(mutex_);
  const bool is_loaded = entries_.contains(own);
  const int64_t room = device.memory_bytes -
                       (is_loaded ? 0 : ExpectedDeviceBytes(model, device));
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

void WorkerCache::Trim() {
  std::vector<std::shared_ptr<ModelWorker>> evicted;
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, entry] : entries_) entry.worker->Measure();
  while (SumHostBytes() > budget_bytes_) {
    evicted.push_back(TakeLongestIdle(
        [&](const Key& key) { return entries_.at(key).last_use != uses_; }));
    if (evicted.back() == nullptr) return;
  }
}

CacheStats WorkerCache::stats() const {
  const std::scoped_lock lock(mutex_);
  CacheStats stats = counts_;
  stats.workers = static_cast<int>(entries_.size());
  stats.bytes = SumHostBytes();
  stats.budget_bytes = budget_bytes_;
  return stats;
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
  ++counts_.evictions;
  return std::move(entries_.extract(oldest).mapped().worker);
}

int64_t WorkerCache::SumDeviceBytes(const DeviceInfo& device) const {
  int64_t bytes = 0;
  for (const auto& [key, entry] : entries_) {
    if (key.IsOn(device)) bytes += entry.worker->device_bytes();
  }
  return bytes;
}

int64_t WorkerCache::SumHostBytes() const {
  int64_t bytes = 0;
  for (const auto& [key, entry] : entries_) bytes += entry.worker->host_bytes();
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
