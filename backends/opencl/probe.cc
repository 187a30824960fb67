#include "backends/opencl/probe.h"

#include <array>
#include <numeric>

#include "absl/strings/str_format.h"

namespace assay::opencl {
namespace {

using Numbers = std::array<cl_int, 256>;

absl::StatusOr<Owned<cl_kernel>> BuildSquare(cl_context context,
                                             cl_device_id device) {
  const char* source =
      "kernel void Square(global int* x) {"
      "  x[get_global_id(0)] *= x[get_global_id(0)];"
      "}";
  ASSIGN_OR_RETURN(
      const Owned<cl_program> program,
      CL_CREATE(clCreateProgramWithSource, context, 1, &source, nullptr));
  RETURN_IF_ERROR(
      CL_CALL(clBuildProgram, program.get(), 1, &device, "", nullptr, nullptr));
  return CL_CREATE(clCreateKernel, program.get(), "Square");
}

absl::Status SquareOnDevice(const DeviceDescription& device, Numbers& numbers) {
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM,
      reinterpret_cast<cl_context_properties>(device.platform), 0};
  ASSIGN_OR_RETURN(
      const Owned<cl_context> context,
      CL_CREATE(clCreateContext, properties, 1, &device.id, nullptr, nullptr));
  ASSIGN_OR_RETURN(const Owned<cl_kernel> kernel,
                   BuildSquare(context.get(), device.id));
  ASSIGN_OR_RETURN(
      const Owned<cl_command_queue> queue,
      CL_CREATE(clCreateCommandQueue, context.get(), device.id, 0));
  ASSIGN_OR_RETURN(const Owned<cl_mem> buffer,
                   CL_CREATE(clCreateBuffer, context.get(), CL_MEM_READ_WRITE,
                             sizeof(numbers), nullptr));
  cl_mem memory = buffer.get();
  const size_t count = numbers.size();
  RETURN_IF_ERROR(CL_CALL(clEnqueueWriteBuffer, queue.get(), memory,
                          CL_BLOCKING, 0, sizeof(numbers), numbers.data(), 0,
                          nullptr, nullptr));
  RETURN_IF_ERROR(
      CL_CALL(clSetKernelArg, kernel.get(), 0, sizeof(cl_mem), &memory));
  RETURN_IF_ERROR(CL_CALL(clEnqueueNDRangeKernel, queue.get(), kernel.get(), 1,
                          nullptr, &count, nullptr, 0, nullptr, nullptr));
  RETURN_IF_ERROR(CL_CALL(clFinish, queue.get()));
  return CL_CALL(clEnqueueReadBuffer, queue.get(), memory, CL_BLOCKING, 0,
                 sizeof(numbers), numbers.data(), 0, nullptr, nullptr);
}

}  // namespace

absl::Status Probe(const DeviceDescription& device) {
  Numbers numbers;
  std::iota(numbers.begin(), numbers.end(), 0);
  RETURN_IF_ERROR(SquareOnDevice(device, numbers));
  for (int i = 0; i < std::ssize(numbers); ++i) {
    if (numbers[i] == i * i) continue;
    return absl::InternalError(absl::StrFormat(
        "the device computed %d as the square of %d", numbers[i], i));
  }
  return absl::OkStatus();
}

}  // namespace assay::opencl
