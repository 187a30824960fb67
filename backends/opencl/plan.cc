#include "backends/opencl/plan.h"

#include "backends/opencl/queue.h"

namespace assay::opencl {
namespace {

struct Address {
  cl_mem memory;
  cl_ulong offset;
};

// Visits a Place.
struct Locate {
  const KernelContext& context;

  static Address Of(const TensorView& tensor, size_t offset = 0) {
    return {Buffer::MemoryOf(tensor.device_buffer),
            tensor.device_offset + offset};
  }
  Address operator()(const Constant& constant) const {
    return {Buffer::MemoryOf(constant.get()), 0};
  }
  Address operator()(Input input) const {
    return Of(context.input(input.index));
  }
  Address operator()(Output output) const {
    return Of(context.output(output.index));
  }
  Address operator()(Scratch scratch) const {
    return Of(context.scratch(), scratch.offset);
  }
};

// Each tensor is two arguments, after the parameters.
absl::Status SetTensors(cl_kernel kernel, std::span<const Place> tensors,
                        const KernelContext& context) {
  cl_uint argument = 1;
  for (const Place& place : tensors) {
    const Address address = std::visit(Locate{context}, place);
    RETURN_IF_ERROR(CL_CALL(clSetKernelArg, kernel, argument, sizeof(cl_mem),
                            static_cast<const void*>(&address.memory)));
    RETURN_IF_ERROR(CL_CALL(clSetKernelArg, kernel, argument + 1,
                            sizeof(cl_ulong), &address.offset));
    argument += 2;
  }
  return absl::OkStatus();
}

}  // namespace

Scratch Plan::Reserve(size_t bytes) {
  const Scratch scratch = {scratch_bytes_};
  scratch_bytes_ +=
      DivideRoundingUp(bytes, kTensorAlignment) * kTensorAlignment;
  return scratch;
}

absl::Status Plan::AddLaunch(KernelName name, size_t groups,
                             ByteSpan parameters, std::vector<Place> tensors) {
  if (groups == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(Owned<cl_kernel> kernel,
                   device_.NewKernel(name.program, name.name));
  RETURN_IF_ERROR(CL_CALL(clSetKernelArg, kernel.get(), 0, parameters.size(),
                          parameters.data()));
  launches_.push_back({std::move(kernel), groups, std::move(tensors)});
  return absl::OkStatus();
}

absl::Status Plan::Run(KernelContext& context) {
  auto& queue = static_cast<Queue&>(context.queue());
  for (const Launch& launch : launches_) {
    RETURN_IF_ERROR(SetTensors(launch.kernel.get(), launch.tensors, context));
    RETURN_IF_ERROR(queue.Launch(launch.kernel.get(), launch.groups));
  }
  return absl::OkStatus();
}

}  // namespace assay::opencl
