#ifndef ASSAY_BACKENDS_OPENCL_PLAN_H_
#define ASSAY_BACKENDS_OPENCL_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "backends/kernel.h"
#include "backends/opencl/api.h"
#include "backends/opencl/device.h"

namespace assay::opencl {

struct Input {
  int index;
};
struct Output {
  int index;
};
struct Scratch {
  size_t offset;
};
// Where a kernel's tensor argument lies. Only a constant stays put from run to
// run.
using Place = std::variant<Constant, Input, Output, Scratch>;

struct KernelName {
  cl_program program;
  const char* name;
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

  size_t scratch_bytes() const override { return scratch_bytes_; }
  absl::Status Run(KernelContext& context) override;

 private:
  struct Launch {
    Owned<cl_kernel> kernel;
    size_t groups;
    std::vector<Place> tensors;
  };

  static int64_t GroupCount(Groups groups) { return groups.count; }
  int64_t GroupCount(Items items) const {
    return DivideRoundingUp(items.count, group_size());
  }
  absl::Status AddLaunch(KernelName name, size_t groups, ByteSpan parameters,
                         std::vector<Place> tensors);

  const Device& device_;
  std::vector<Launch> launches_;
  size_t scratch_bytes_ = 0;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_PLAN_H_
