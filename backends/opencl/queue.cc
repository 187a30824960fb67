#include "backends/opencl/queue.h"

namespace assay::opencl {

Queue::~Queue() {
  if (queue_ != nullptr) clFinish(queue_.get());
}

absl::StatusOr<std::unique_ptr<DeviceBuffer>> Queue::Allocate(size_t bytes) {
  return device_->Allocate(bytes);
}

absl::Status Queue::Upload(ByteSpan from, const DeviceBuffer& to,
                           size_t offset) {
  return CL_CALL(clEnqueueWriteBuffer, queue_.get(), Buffer::MemoryOf(&to),
                 CL_BLOCKING, offset, from.size(), from.data(), 0, nullptr,
                 nullptr);
}

absl::Status Queue::Download(const DeviceBuffer& from, size_t offset,
                             std::span<std::byte> to) {
  return CL_CALL(clEnqueueReadBuffer, queue_.get(), Buffer::MemoryOf(&from),
                 CL_BLOCKING, offset, to.size(), to.data(), 0, nullptr,
                 nullptr);
}

absl::Status Queue::Finish() { return CL_CALL(clFinish, queue_.get()); }

absl::Status Queue::Launch(cl_kernel kernel, size_t groups, size_t group_size) {
  const size_t global = groups * group_size;
  return CL_CALL(clEnqueueNDRangeKernel, queue_.get(), kernel, 1, nullptr,
                 &global, &group_size, 0, nullptr, nullptr);
}

}  // namespace assay::opencl
