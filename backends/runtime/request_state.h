#ifndef ASSAY_BACKENDS_RUNTIME_REQUEST_STATE_H_
#define ASSAY_BACKENDS_RUNTIME_REQUEST_STATE_H_

#include <any>
#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>

#include "absl/status/statusor.h"
#include "backends/backend.h"
#include "backends/kernel.h"
#include "backends/runtime/cancellation.h"
#include "backends/runtime/memory.h"
#include "backends/thread_pool.h"
#include "validator/ir/limits.h"

namespace assay {

// What the kernels of one request share.
class RequestState {
 public:
  RequestState(const Limits& limits, int threads,
               MemoryBudget* whole_budget = nullptr)
      : limits_(limits), budget_(limits, whole_budget), threads_(threads) {}

  // Drops the variables, tables and strings of earlier requests.
  void Forget();
  // Starts the clock of a new request.
  void Begin(const Cancellation& cancellation);

  absl::Status CheckRunning() const;
  absl::Status Charge(int64_t bytes);
  absl::StatusOr<std::string_view> KeepString(std::string text);
  std::any& Slot(const std::type_info& type, int64_t id) {
    return slots_[{type, id}];
  }

  // Also holds what outlasts a request.
  MemoryBudget& budget() { return budget_; }
  ThreadPool& threads() { return threads_; }
  // Null unless the preferred backend has a device.
  std::unique_ptr<DeviceQueue>& queue() { return queue_; }

 private:
  const Limits& limits_;
  MemoryBudget budget_;
  ThreadPool threads_;
  std::unique_ptr<DeviceQueue> queue_;
  Cancellation cancellation_;
  std::chrono::steady_clock::time_point start_ =
      std::chrono::steady_clock::now();
  int64_t charged_ = 0;
  std::deque<std::string> strings_;
  std::map<std::pair<std::type_index, int64_t>, std::any> slots_;
};

// The part of a kernel's context that a RequestState serves.
class RequestContext : public KernelContext {
 public:
  RequestContext(const NodeView& node, std::span<const TensorView> inputs,
                 std::span<const TensorView> outputs, const TensorView& scratch,
                 RequestState& state)
      : KernelContext(node, inputs, outputs),
        scratch_(scratch),
        state_(state) {}

  const TensorView& scratch() const final { return scratch_; }
  ThreadPool& threads() final { return state_.threads(); }
  DeviceQueue& queue() final { return *state_.queue(); }
  absl::Status Charge(int64_t bytes) final { return state_.Charge(bytes); }
  absl::StatusOr<std::string_view> KeepString(std::string text) final {
    return state_.KeepString(std::move(text));
  }
  absl::Status CheckRunning() final { return state_.CheckRunning(); }

  std::any& StateSlot(const std::type_info& type, int64_t id) final {
    return state_.Slot(type, id);
  }

 private:
  const TensorView& scratch_;
  RequestState& state_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_REQUEST_STATE_H_
