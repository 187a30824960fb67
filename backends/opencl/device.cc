#include "backends/opencl/device.h"

#include <bit>

#include "absl/strings/str_format.h"
#include "backends/opencl/program_builder.h"
#include "base/text.h"

namespace assay::opencl {

absl::StatusOr<std::shared_ptr<Device>> Device::Open(
    const DeviceDescription& description) {
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM,
      reinterpret_cast<cl_context_properties>(description.platform), 0};
  ASSIGN_OR_RETURN(Owned<cl_context> context,
                   CL_CREATE(clCreateContext, properties, 1, &description.id,
                             nullptr, nullptr));
  return std::make_shared<Device>(description, std::move(context));
}

Device::Device(DeviceDescription description, Owned<cl_context> context)
    : description_(std::move(description)),
      context_(std::move(context)),
      tiling_(LoadTiling(description_)) {}

absl::StatusOr<cl_program> Device::Program(const Sources& sources,
                                           const std::string& defines) {
  const std::lock_guard lock(mutex_);
  Owned<cl_program>& program = programs_[{sources, defines}];
  if (program == nullptr) {
    ASSIGN_OR_RETURN(
        program, BuildProgram(context_.get(), description_, sources, defines));
  }
  return program.get();
}

absl::StatusOr<Owned<cl_kernel>> Device::NewKernel(cl_program program,
                                                   const char* name,
                                                   int group_size) const {
  ASSIGN_OR_RETURN(Owned<cl_kernel> kernel,
                   CL_CREATE(clCreateKernel, program, name));
  size_t largest_group = 0;
  RETURN_IF_ERROR(CL_CALL(clGetKernelWorkGroupInfo, kernel.get(),
                          description_.id, CL_KERNEL_WORK_GROUP_SIZE,
                          sizeof(largest_group), &largest_group, nullptr));
  if (largest_group < group_size) {
    return absl::InternalError(absl::StrFormat(
        "the OpenCL kernel %s was built for groups of %d but runs at most %d",
        name, group_size, largest_group));
  }
  return kernel;
}

absl::StatusOr<Owned<cl_command_queue>> Device::NewQueue() const {
  return CL_CREATE(clCreateCommandQueue, context_.get(), description_.id, 0);
}

absl::StatusOr<std::unique_ptr<Buffer>> Device::Allocate(size_t bytes) const {
  return NewBuffer(CL_MEM_READ_WRITE, bytes, nullptr);
}

absl::StatusOr<Constant> Device::Upload(ByteSpan bytes) const {
  if (bytes.empty()) return Constant();
  return NewBuffer(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.size(),
                   bytes.data());
}

absl::StatusOr<Constant> Device::Share(
    ByteSpan data, std::vector<int64_t> layout,
    const std::function<absl::StatusOr<Constant>()>& upload) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] =
      constants_.try_emplace({data.data(), data.size(), std::move(layout)});
  if (Constant shared = entry->second.lock()) return shared;
  ASSIGN_OR_RETURN(Constant constant, upload());
  entry->second = constant;
  // Forgets unloaded models, each time that the map doubles.
  if (is_new && std::has_single_bit(constants_.size())) {
    std::erase_if(constants_,
                  [](const auto& known) { return known.second.expired(); });
  }
  return constant;
}

absl::StatusOr<std::unique_ptr<Buffer>> Device::NewBuffer(
    cl_mem_flags flags, size_t bytes, const void* data) const {
  if (bytes > capabilities().max_allocation) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("%s is needed in one piece but %s allocates at most %s",
                        HumanBytes(bytes), description_.info.id,
                        HumanBytes(capabilities().max_allocation)));
  }
  ASSIGN_OR_RETURN(Owned<cl_mem> memory,
                   CL_CREATE(clCreateBuffer, context_.get(), flags, bytes,
                             const_cast<void*>(data)));
  return std::make_unique<Buffer>(std::move(memory), bytes, allocated_);
}

}  // namespace assay::opencl
