#ifndef ASSAY_BACKENDS_KERNEL_H_
#define ASSAY_BACKENDS_KERNEL_H_

#include <any>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "backends/tensor_view.h"
#include "base/status_macros.h"
#include "validator/ir/node_view.h"

namespace assay {

class DeviceQueue;
class ThreadPool;

// Why a backend does not take a node, as a clause: "it takes only float32".
template <typename... Args>
absl::Status Decline(const absl::FormatSpec<Args...>& format,
                     const Args&... args) {
  return absl::UnimplementedError(absl::StrFormat(format, args...));
}

// A fault in a request's data, such as an index out of range. The runtime adds
// the operator.
template <typename... Args>
absl::Status DataError(const absl::FormatSpec<Args...>& format,
                       const Args&... args) {
  return absl::InvalidArgumentError(absl::StrFormat(format, args...));
}

// A node's tensors with a request's shapes, which have passed the node's
// checks.
class Operands {
 public:
  Operands(const NodeView& node, std::span<const TensorView> inputs,
           std::span<const TensorView> outputs)
      : node_(node), inputs_(inputs), outputs_(outputs) {}

  const NodeView& node() const { return node_; }
  template <typename T>
  const T& attrs() const {
    return node_.attrs<T>();
  }

  int input_count() const { return node_.input_count(); }
  int output_count() const { return node_.output_count(); }
  bool has_input(int i) const { return node_.has_input(i); }
  const TensorView& input(int i) const { return inputs_[i]; }
  const TensorView& output(int i = 0) const { return outputs_[i]; }

  std::span<const TensorView> inputs() const { return inputs_; }
  std::span<const TensorView> outputs() const { return outputs_; }

 private:
  NodeView node_;
  std::span<const TensorView> inputs_;
  std::span<const TensorView> outputs_;
};

// All that a kernel can reach while it runs. Outputs are not initialized, and
// overlap no input unless the Kernel allows it. A node whose outputs are all
// known to be empty is not run.
class KernelContext : public Operands {
 public:
  using Operands::Operands;
  virtual ~KernelContext() = default;

  // BoundKernel::scratch_bytes() of memory on the kernel's own side, as uint8.
  virtual const TensorView& scratch() const = 0;
  virtual ThreadPool& threads() = 0;
  // Only for a kernel of a backend that has a device.
  virtual DeviceQueue& queue() = 0;

  // Gives a data-dependent output its shape and memory; output(i) then has
  // both. A node with one such output allocates all of its outputs this way.
  virtual absl::Status AllocateOutput(int i, const Extents& dims) = 0;
  // Counts memory that the kernel is about to take, and may keep until the
  // request ends, against the run's limit.
  virtual absl::Status Charge(int64_t bytes) = 0;
  // Keeps the text of a new string element until the request ends.
  virtual absl::StatusOr<std::string_view> KeepString(std::string text) = 0;
  // Fails once the request is cancelled or past its deadline. For loops that
  // the size of the operands does not bound.
  virtual absl::Status CheckRunning() = 0;

  // Runs the node's `index`-th subgraph. The results last until it runs again,
  // and may not be passed to it as arguments.
  virtual absl::StatusOr<std::span<const TensorView>> Call(
      int index, std::span<const TensorView> arguments) = 0;

  // State that all operators of one request share, such as variables and
  // tables. There is one T for each `id`, and it starts as T().
  template <typename T>
  T& State(int64_t id) {
    std::any& slot = StateSlot(typeid(T), id);
    return slot.has_value() ? *std::any_cast<T>(&slot) : slot.emplace<T>();
  }

  // Behind State().
  virtual std::any& StateSlot(const std::type_info& type, int64_t id) = 0;
};

// A kernel prepared for one set of shapes. One thread calls it at a time.
class BoundKernel {
 public:
  virtual ~BoundKernel() = default;
  virtual size_t scratch_bytes() const { return 0; }
  // Addresses change from run to run.
  virtual absl::Status Run(KernelContext& context) = 0;
};

// A kernel prepared for one node's weights. Immutable, shared between threads,
// and outlives what it binds.
class Kernel {
 public:
  virtual ~Kernel() = default;
  // Of `operands`, only constants have data.
  virtual absl::StatusOr<std::unique_ptr<BoundKernel>> Bind(
      const Operands& operands) const = 0;

  // The size of its own copy of a layer's weights. If that is not 0, it never
  // reads the data of that operand again.
  int64_t packed_bytes() const { return packed_bytes_; }
  void set_packed_bytes(int64_t bytes) { packed_bytes_ = bytes; }

  // An input on the host that its one output may lie exactly on, since it
  // writes each element once, and after reading that of the input.
  std::optional<int> overwritable_input() const { return overwritable_input_; }
  void set_overwritable_input(int input) { overwritable_input_ = input; }

 private:
  int64_t packed_bytes_ = 0;
  std::optional<int> overwritable_input_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_KERNEL_H_
