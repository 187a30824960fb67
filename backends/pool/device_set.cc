#include "backends/pool/device_set.h"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/catalog.h"
#include "backends/pool/single_task.h"
#include "backends/thread_pool.h"

namespace assay {
namespace {

// Each run has an OpenCL queue of its own. With three, one can upload and one
// download while another computes.
constexpr int kOpenClSlots = 3;

}  // namespace

// With two, one slow run does not hold up all others.
int CpuSlots() { return std::max(2, AvailableCores()); }

DeviceSet::DeviceSet(std::vector<DeviceInfo> devices, const Launcher& launcher,
                     WorkerCache& workers, const DeviceObserver& observer)
    : devices_(std::move(devices)), workers_(workers) {
  for (const DeviceInfo& device : devices_) {
    if (!device.problem.empty()) continue;
    const bool is_cpu = device.backend == BackendKind::kCpu;
    queues_.try_emplace(device.id, device.id,
                        is_cpu ? CpuSlots() : kOpenClSlots, launcher.limits);
    if (is_cpu) continue;
    monitors_[device.id] = std::make_unique<DeviceMonitor>(
        [&device, &launcher](const Caller& caller) {
          return ProbeDevice(device, launcher, caller);
        },
        [&device, &workers, observer](const absl::Status& health) {
          if (!health.ok()) workers.RemoveDevice(device);
          if (observer) observer(device, health);
        });
  }
}

std::vector<DeviceInfo> DeviceSet::Current() const {
  std::vector<DeviceInfo> devices = devices_;
  for (DeviceInfo& device : devices) {
    if (monitor(device) == nullptr) continue;
    if (const absl::Status health = monitor(device)->health(); !health.ok())
      device.problem = absl::StrCat("out of service: ", health.message());
  }
  return devices;
}

bool DeviceSet::IsInService(const DeviceInfo& device) const {
  return monitor(device) == nullptr || monitor(device)->health().ok();
}

std::vector<QueueStats> DeviceSet::QueueStates() const {
  std::vector<QueueStats> states;
  for (const auto& [id, queue] : queues_) states.push_back(queue.stats());
  return states;
}

DeviceMonitor* DeviceSet::monitor(const DeviceInfo& device) const {
  const auto found = monitors_.find(device.id);
  return found == monitors_.end() ? nullptr : found->second.get();
}

std::vector<const DeviceInfo*> DeviceSet::Rank(
    const std::string& model_id) const {
  const bool has_real_one =
      std::ranges::any_of(devices_, [&](const DeviceInfo& device) {
        return monitor(device) != nullptr && device.kind != "cpu";
      });
  std::map<std::tuple<int, bool, int64_t, int>, const DeviceInfo*> ranked;
  for (const DeviceInfo& device : devices_) {
    // A busy GPU beats an idle emulator, and so does the CPU's own backend.
    const bool emulates = device.kind == "cpu" && has_real_one;
    if (monitor(device) == nullptr || emulates || !IsInService(device))
      continue;
    const QueueStats queue = queues_.at(device.id).stats();
    ranked[{queue.running + queue.waiting, !workers_.Holds(model_id, device),
            workers_.DeviceBytes(device) - device.memory_bytes, device.index}] =
        &device;
  }
  std::vector<const DeviceInfo*> order;
  for (const auto& [rank, device] : ranked) order.push_back(device);
  return order;
}

}  // namespace assay
