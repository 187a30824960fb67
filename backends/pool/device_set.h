#ifndef ASSAY_BACKENDS_POOL_DEVICE_SET_H_
#define ASSAY_BACKENDS_POOL_DEVICE_SET_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "backends/backend_kind.h"
#include "backends/pool/device_monitor.h"
#include "backends/pool/slot_queue.h"
#include "backends/pool/worker_cache.h"

namespace assay {

// Told why a device has left service, or OK when it returns. Called from any
// thread. Must not call the pool.
using DeviceObserver =
    std::function<void(const DeviceInfo& device, const absl::Status& health)>;

// How many runs or validations the CPU takes at a time.
int CpuSlots();

// The pool's devices, each with its queue and its health. Thread-safe.
class DeviceSet {
 public:
  // A device that leaves service loses its `workers`. They and `launcher` must
  // outlive the set.
  DeviceSet(std::vector<DeviceInfo> devices, const Launcher& launcher,
            WorkerCache& workers, const DeviceObserver& observer);

  // As they were found.
  const std::vector<DeviceInfo>& all() const { return devices_; }
  // With a problem for those that are out of service.
  std::vector<DeviceInfo> Current() const;
  bool IsInService(const DeviceInfo& device) const;

  SlotQueue& queue(const DeviceInfo& device) { return queues_.at(device.id); }
  std::vector<QueueStats> QueueStates() const;
  // Null for the CPU, which is always in service.
  DeviceMonitor* monitor(const DeviceInfo& device) const;

  // The OpenCL devices in service that a run of the model may go to, the least
  // loaded first. Among equals, one that holds the model, then the one with the
  // most free memory.
  std::vector<const DeviceInfo*> Rank(const std::string& model_id) const;

 private:
  const std::vector<DeviceInfo> devices_;
  WorkerCache& workers_;
  // By device id, for those that passed their checks. The maps never change.
  std::map<std::string, SlotQueue> queues_;
  std::map<std::string, std::unique_ptr<DeviceMonitor>> monitors_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_DEVICE_SET_H_
