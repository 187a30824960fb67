#include "backends/opencl/queue.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace assay::opencl {
namespace {

// Pinned memory cannot be paged out, so a queue starts with little.
constexpr size_t kLeastStaging = size_t{16} << 10;
constexpr size_t kMostStaging = size_t{16} << 20;
// The device takes one chunk of an upload while the host copies the next.
constexpr size_t kUploadChunk = size_t{1} << 20;

}  // namespace

Queue::~Queue() {
  if (queue_ == nullptr) return;
  Unpin();
  clFinish(queue_.get());
}

absl::StatusOr<std::unique_ptr<DeviceBuffer>> Queue::Allocate(size_t bytes) {
  return device_->Allocate(bytes);
}

absl::Status Queue::Upload(ByteSpan from, const DeviceBuffer& to,
                           size_t offset) {
  for (size_t sent = 0; sent < from.size(); sent += kUploadChunk) {
    ASSIGN_OR_RETURN(const std::span<std::byte> chunk,
                     Stage(std::min(from.size() - sent, kUploadChunk)));
    std::memcpy(chunk.data(), &from[sent], chunk.size());
    RETURN_IF_ERROR(CL_CALL(clEnqueueWriteBuffer, queue_.get(),
                            Buffer::MemoryOf(&to), CL_NON_BLOCKING,
                            offset + sent, chunk.size(), chunk.data(), 0,
                            nullptr, nullptr));
    RETURN_IF_ERROR(CL_CALL(clFlush, queue_.get()));
  }
  return absl::OkStatus();
}

absl::Status Queue::Download(const DeviceBuffer& from, size_t offset,
                             std::span<std::byte> to) {
  for (size_t got = 0; got < to.size(); got += kMostStaging) {
    ASSIGN_OR_RETURN(const std::span<std::byte> chunk,
                     Stage(std::min(to.size() - got, kMostStaging)));
    RETURN_IF_ERROR(CL_CALL(clEnqueueReadBuffer, queue_.get(),
                            Buffer::MemoryOf(&from), CL_NON_BLOCKING,
                            offset + got, chunk.size(), chunk.data(), 0,
                            nullptr, nullptr));
    RETURN_IF_ERROR(Finish());
    std::memcpy(&to[got], chunk.data(), chunk.size());
  }
  return absl::OkStatus();
}

absl::Status Queue::Finish() {
  absl::Status fault = faults_.Collect(queue_.get());
  RETURN_IF_ERROR(CL_CALL(clFinish, queue_.get()));
  staged_ = 0;
  return fault;
}

absl::Status Queue::Launch(cl_kernel kernel, size_t groups, size_t group_size) {
  const size_t global = groups * group_size;
  return CL_CALL(clEnqueueNDRangeKernel, queue_.get(), kernel, 1, nullptr,
                 &global, &group_size, 0, nullptr, nullptr);
}

absl::Status Queue::AddFaultRecord(const NodeView& node) {
  if (faults_.full()) RETURN_IF_ERROR(Finish());
  return faults_.Add(node, *device_, queue_.get());
}

absl::StatusOr<std::span<std::byte>> Queue::Stage(size_t bytes) {
  if (const size_t needed = staged_ + bytes; needed > staging_.size()) {
    RETURN_IF_ERROR(Finish());
    // With room for all of that, the next run need not wait here.
    const size_t size =
        std::clamp(std::bit_ceil(needed), kLeastStaging, kMostStaging);
    if (size > staging_.size()) RETURN_IF_ERROR(Pin(size));
  }
  const std::span<std::byte> chunk = staging_.subspan(staged_, bytes);
  staged_ += (bytes + kTensorAlignment - 1) & ~(kTensorAlignment - 1);
  return chunk;
}

absl::Status Queue::Pin(size_t bytes) {
  Unpin();
  ASSIGN_OR_RETURN(pinned_, device_->AllocatePinned(bytes));
  cl_int code = CL_SUCCESS;
  void* const mapped = clEnqueueMapBuffer(
      queue_.get(), Buffer::MemoryOf(pinned_.get()), CL_BLOCKING,
      CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, &code);
  RETURN_IF_ERROR(Check("clEnqueueMapBuffer", code));
  staging_ = {static_cast<std::byte*>(mapped), bytes};
  return absl::OkStatus();
}

void Queue::Unpin() {
  if (staging_.empty()) return;
  clEnqueueUnmapMemObject(queue_.get(), Buffer::MemoryOf(pinned_.get()),
                          std::exchange(staging_, {}).data(), 0, nullptr,
                          nullptr);
}

}  // namespace assay::opencl
