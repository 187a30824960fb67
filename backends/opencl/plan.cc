#include "backends/opencl/plan.h"

#include "backends/opencl/queue.h"

namespace assay::opencl {
namespace {

// Bounds the driver's memory, and the work that a cancelled run still does.
constexpr uint32_t kMostQueuedTurns = 256;

struct Address {
  cl_mem memory;
  cl_ulong offset;
};

// Visits a Place.
struct Locate {
  const Operands* operands;
  const TensorView& scratch;
  Queue& queue;

  static Address Of(const TensorView& tensor, size_t offset = 0) {
    return {Buffer::MemoryOf(tensor.device_buffer),
            tensor.device_offset + offset};
  }
  Address operator()(const Constant& constant) const {
    return {Buffer::MemoryOf(constant.get()), 0};
  }
  Address operator()(Input input) const {
    return Of(operands->input(input.index));
  }
  Address operator()(Output output) const {
    return Of(operands->output(output.index));
  }
  Address operator()(Scratch part) const { return Of(scratch, part.offset); }
  Address operator()(Turn /*turn*/) const { return {}; }
  Address operator()(FaultRecord /*record*/) const {
    return {queue.faults().memory(), queue.faults().newest_offset()};
  }
};

// Each tensor is two arguments, after the parameters.
absl::Status SetTensors(cl_kernel kernel, std::span<const Place> tensors,
                        const Locate& locate, cl_uint turn) {
  cl_uint argument = 1;
  for (const Place& place : tensors) {
    if (std::holds_alternative<Turn>(place)) {
      RETURN_IF_ERROR(
          CL_CALL(clSetKernelArg, kernel, argument++, sizeof(turn), &turn));
      continue;
    }
    if (std::holds_alternative<FaultRecord>(place))
      RETURN_IF_ERROR(locate.queue.AddFaultRecord(locate.operands->node()));
    const Address address = std::visit(locate, place);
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
  const int size = name.group_size > 0 ? name.group_size : group_size();
  ASSIGN_OR_RETURN(Owned<cl_kernel> kernel,
                   device_.NewKernel(name.program, name.name, size));
  RETURN_IF_ERROR(CL_CALL(clSetKernelArg, kernel.get(), 0, parameters.size(),
                          parameters.data()));
  loops_.back().launches.push_back(
      {std::move(kernel), groups, size, std::move(tensors)});
  return absl::OkStatus();
}

absl::Status Plan::Repeat(uint32_t turns,
                          absl::FunctionRef<absl::Status()> add) {
  loops_.push_back({.turns = turns});
  RETURN_IF_ERROR(add());
  loops_.emplace_back();
  return absl::OkStatus();
}

absl::Status Plan::Run(KernelContext& context) {
  return Enqueue(static_cast<Queue&>(context.queue()), context.scratch(),
                 &context);
}

absl::Status Plan::RunWithoutNode(Queue& queue, const Buffer* scratch) {
  return Enqueue(queue, {.device_buffer = scratch}, nullptr);
}

absl::Status Plan::Enqueue(Queue& queue, const TensorView& scratch,
                           KernelContext* context) {
  const Locate locate = {context, scratch, queue};
  for (const Loop& loop : loops_) {
    for (uint32_t turn = 0; turn < loop.turns; ++turn) {
      if (turn > 0 && turn % kMostQueuedTurns == 0) {
        RETURN_IF_ERROR(queue.Finish());
        if (context != nullptr) RETURN_IF_ERROR(context->CheckRunning());
      }
      for (const auto& [kernel, groups, size, tensors] : loop.launches) {
        RETURN_IF_ERROR(SetTensors(kernel.get(), tensors, locate, turn));
        RETURN_IF_ERROR(queue.Launch(kernel.get(), groups, size));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace assay::opencl
