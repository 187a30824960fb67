#include "backends/opencl/opencl_backend.h"

#include <cstdint>
#include <mutex>
#include <utility>

#include "absl/strings/str_format.h"
#include "backends/opencl/device.h"
#include "backends/opencl/discovery.h"
#include "backends/opencl/operators/operator.h"
#include "backends/opencl/plan.h"
#include "backends/opencl/probe.h"
#include "backends/opencl/queue.h"
#include "base/text.h"

namespace assay {
namespace opencl {
namespace {

// Kernels index with 32 bits.
constexpr int64_t kMaxElements = INT32_MAX;

const OperatorEntry* FindOperator(OpKind kind) {
  for (const auto family :
       {ConvolutionOperators(), MatrixOperators(), AttentionOperators(),
        GatedRecurrentOperators(), StatefulRecurrentOperators(),
        PoolingOperators(), SoftmaxOperators(), BinaryOperators(),
        MapOperators(), MovementOperators(), ConversionOperators(),
        PaddingOperators(), IndexingOperators(), ReductionOperators(),
        NormalizationOperators(), ResizeOperators()}) {
    for (const OperatorEntry& entry : family) {
      if (entry.kind == kind) return &entry;
    }
  }
  return nullptr;
}

// Open extents are judged once they are known, by Bind() and Allocate().
absl::Status SupportsTensor(const Tensor& tensor,
                            const Capabilities& capabilities) {
  if (!tensor.shape.is_static()) return absl::OkStatus();
  const int64_t count = Product(tensor.shape.extents());
  if (count > kMaxElements) {
    return Decline("it takes at most %d elements in a tensor", kMaxElements);
  }
  if (ByteSize(tensor.dtype, count) > capabilities.max_allocation) {
    return Decline("the device takes at most %s in a tensor",
                   HumanBytes(capabilities.max_allocation));
  }
  return absl::OkStatus();
}

absl::Status CheckIndexable(const TensorView& tensor) {
  if (tensor.count() <= kMaxElements) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrFormat("a tensor has %d elements but opencl takes at most %d",
                      tensor.count(), kMaxElements));
}

class PlannedKernel final : public Kernel {
 public:
  PlannedKernel(std::shared_ptr<const Device> device, Planner planner)
      : device_(std::move(device)), planner_(std::move(planner)) {}

  absl::StatusOr<std::unique_ptr<BoundKernel>> Bind(
      const Operands& operands) const override {
    auto plan = std::make_unique<Plan>(*device_);
    RETURN_IF_ERROR(CheckIndexable(operands.output()));
    for (int i = 0; i < operands.input_count(); ++i) {
      RETURN_IF_ERROR(CheckIndexable(operands.input(i)));
    }
    RETURN_IF_ERROR(planner_(operands, *plan));
    return plan;
  }

 private:
  std::shared_ptr<const Device> device_;
  Planner planner_;
};

class OpenClBackend final : public Backend {
 public:
  explicit OpenClBackend(DeviceDescription description)
      : description_(std::move(description)) {}

  BackendKind kind() const override { return BackendKind::kOpenCl; }

  absl::Status Supports(const NodeView& node) const override {
    const OperatorEntry* entry = FindOperator(node.kind());
    if (entry == nullptr) return Decline("there is no kernel for it");
    const Capabilities& capabilities = description_.capabilities;
    RETURN_IF_ERROR(SupportsTensor(node.output(), capabilities));
    for (int i = 0; i < node.input_count(); ++i) {
      if (!node.has_input(i)) continue;
      RETURN_IF_ERROR(SupportsTensor(node.input(i), capabilities));
    }
    return entry->supports(node, capabilities);
  }

  absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const override {
    ASSIGN_OR_RETURN(std::shared_ptr<Device> device, OpenDevice());
    ASSIGN_OR_RETURN(Planner planner,
                     FindOperator(node.kind())->compile(node, *device));
    return std::make_unique<PlannedKernel>(std::move(device),
                                           std::move(planner));
  }

  absl::StatusOr<std::unique_ptr<DeviceQueue>> OpenQueue() const override {
    ASSIGN_OR_RETURN(std::shared_ptr<Device> device, OpenDevice());
    ASSIGN_OR_RETURN(Owned<cl_command_queue> queue, device->NewQueue());
    return std::make_unique<Queue>(std::move(device), std::move(queue));
  }

  int64_t device_bytes() const override {
    const std::lock_guard lock(mutex_);
    return device_ == nullptr ? 0 : device_->allocated_bytes();
  }

 private:
  absl::StatusOr<std::shared_ptr<Device>> OpenDevice() const {
    const std::lock_guard lock(mutex_);
    if (device_ == nullptr) {
      ASSIGN_OR_RETURN(device_, Device::Open(description_));
    }
    return device_;
  }

  DeviceDescription description_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<Device> device_;
};

}  // namespace
}  // namespace opencl

std::vector<DeviceInfo> ListOpenClDevices() {
  std::vector<DeviceInfo> devices;
  for (opencl::DeviceDescription& device : opencl::DiscoverDevices()) {
    devices.push_back(std::move(device.info));
  }
  return devices;
}

absl::StatusOr<std::shared_ptr<const Backend>> MakeOpenClBackend(
    int device_index) {
  ASSIGN_OR_RETURN(opencl::DeviceDescription device,
                   opencl::FindDevice(device_index));
  return std::make_shared<opencl::OpenClBackend>(std::move(device));
}

absl::Status ProbeOpenClDevice(int device_index) {
  ASSIGN_OR_RETURN(const opencl::DeviceDescription device,
                   opencl::FindDevice(device_index));
  return opencl::Probe(device);
}

}  // namespace assay
