#ifndef ASSAY_BACKENDS_OPENCL_PLAN_H_
#define ASSAY_BACKENDS_OPENCL_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "backends/kernel.h"
#include "backends/opencl/api.h"
#include "backends/opencl/device.h"

namespace assay::opencl {

class Queue;

struct Input {
  int index;
};
struct Output {
  int index;
};
struct Scratch {
  size_t offset;
};
// In place of a tensor, one uint: the turns of a Plan::Repeat() that are done.
struct Turn {};
// An IndexFault, which the queue reads once the work is done.
struct FaultRecord {};
// Where a kernel's tensor argument lies. Only a constant stays put from run to
// run.
using Place = std::variant<Constant, Input, Output, Scratch, Turn, FaultRecord>;

struct KernelName {
  cl_program program;
  const char* name;
  // 0 for the device's usual size.
  int group_size = 0;
};

// The size of a launch. Items are rounded up to whole groups, so a kernel has
// to leave out those past its end.
struct Items {
  int64_t count;
};
struct Groups {
  int64_t count;
};

constexpr int64_t DivideRoundingUp(int64_t count, int64_t divisor) {
  return (count + divisor - 1) / divisor;
}

// The launches that compute one node for one set of shapes. Every kernel takes
// one struct of kernels/parameters.h and then tensors.
class Plan final : public BoundKernel {
 public:
  explicit Plan(const Device& device) : device_(device) {}

  const Device& device() const { return device_; }
  int group_size() const { return device_.capabilities().group_size; }

  // Memory for passing results from one launch to a later one.
  Scratch Reserve(size_t bytes);

  // `size` is Items or Groups. A launch of none is left out.
  template <typename Size, typename Parameters>
  absl::Status Add(KernelName kernel, Size size, const Parameters& parameters,
                   std::vector<Place> tensors) {
    return AddLaunch(kernel, GroupCount(size),
                     std::as_bytes(std::span(&parameters, 1)),
                     std::move(tensors));
  }

  // The launches that `add` adds run `turns` times over.
  absl::Status Repeat(uint32_t turns, absl::FunctionRef<absl::Status()> add);

  size_t scratch_bytes() const override { return scratch_bytes_; }
  absl::Status Run(KernelContext& context) override;
  // For launches that read and write only constants and scratch memory.
  absl::Status RunWithoutNode(Queue& queue, const Buffer* scratch);

 private:
  struct Launch {
    Owned<cl_kernel> kernel;
    size_t groups;
    int group_size;
    std::vector<Place> tensors;
  };
  struct Loop {
    uint32_t turns = 1;
    std::vector<Launch> launches;
  };

  static int64_t GroupCount(Groups groups) { return groups.count; }
  int64_t GroupCount(Items items) const {
    return DivideRoundingUp(items.count, group_size());
  }
  // `context` is null without a node.
  absl::Status Enqueue(Queue& queue, const TensorView& scratch,
                       KernelContext* context);
  absl::Status AddLaunch(KernelName name, size_t groups, ByteSpan parameters,
                         std::vector<Place> tensors);

  const Device& device_;
  std::vector<Loop> loops_{1};
  size_t scratch_bytes_ = 0;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_PLAN_H_
