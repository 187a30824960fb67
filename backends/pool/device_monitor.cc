#include "backends/pool/device_monitor.h"

#include <algorithm>
#include <utility>

#include "base/status_macros.h"

namespace assay {
namespace {

constexpr std::chrono::seconds kFirstPause(1);
constexpr std::chrono::seconds kLongestPause(30);

}  // namespace

DeviceMonitor::DeviceMonitor(Probe probe, Listener listener)
    : probe_(std::move(probe)),
      listener_(std::move(listener)),
      thread_(&DeviceMonitor::Watch, this) {}

DeviceMonitor::~DeviceMonitor() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

absl::Status DeviceMonitor::health() const {
  const std::scoped_lock lock(mutex_);
  return health_;
}

void DeviceMonitor::Suspect() {
  const std::scoped_lock lock(mutex_);
  suspected_ = health_.ok();
  changed_.notify_all();
}

absl::Status DeviceMonitor::Examine(const Caller& caller) {
  Suspect();
  std::unique_lock lock(mutex_);
  const int64_t probes = probes_;
  while (!changed_.wait_until(lock, caller.NextCheck(), [&] {
    return !suspected_ || probes_ > probes;
  })) {
    RETURN_IF_ERROR(caller.Check());
  }
  return absl::OkStatus();
}

void DeviceMonitor::Watch() {
  std::chrono::seconds pause = kFirstPause;
  std::unique_lock lock(mutex_);
  while (true) {
    const bool was_healthy = health_.ok();
    if (was_healthy) {
      changed_.wait(lock, [&] { return stopping_ || suspected_; });
    } else {
      changed_.wait_for(lock, pause, [&] { return stopping_.load(); });
    }
    pause = was_healthy ? kFirstPause : std::min(2 * pause, kLongestPause);
    if (stopping_) return;

    lock.unlock();
    const absl::Status verdict =
        probe_({.has_left = [this] { return stopping_.load(); }});
    lock.lock();
    if (stopping_) return;
    health_ = verdict;
    suspected_ = false;
    ++probes_;
    changed_.notify_all();

    if (verdict.ok() == was_healthy) continue;
    lock.unlock();
    listener_(verdict);
    lock.lock();
  }
}

}  // namespace assay
