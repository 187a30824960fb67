#ifndef ASSAY_BACKENDS_POOL_DEVICE_MONITOR_H_
#define ASSAY_BACKENDS_POOL_DEVICE_MONITOR_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

#include "absl/status/status.h"
#include "backends/pool/caller.h"

namespace assay {

// Decides whether one device is in service. Only a probe does that, never a
// failed run, so that no model can take a device from the others. A device that
// is out of service is probed at growing intervals. Thread-safe.
class DeviceMonitor {
 public:
  using Probe = std::function<absl::Status(const Caller&)>;
  // Told the probe's status when the device leaves service or returns.
  using Listener = std::function<void(const absl::Status&)>;

  // Both are called on a thread of the monitor's own.
  DeviceMonitor(Probe probe, Listener listener);
  ~DeviceMonitor();

  // The last probe's failure, or OK while the device is in service.
  absl::Status health() const;

  // Asks for a probe of a device in service.
  void Suspect();
  // Suspect(), and waits for the verdict. Fails only as Caller::Check() does.
  absl::Status Examine(const Caller& caller);

 private:
  void Watch();

  const Probe probe_;
  const Listener listener_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  absl::Status health_;
  // Until the next probe has ended.
  bool suspected_ = false;
  int64_t probes_ = 0;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_DEVICE_MONITOR_H_
