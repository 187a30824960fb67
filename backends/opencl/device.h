#ifndef ASSAY_BACKENDS_OPENCL_DEVICE_H_
#define ASSAY_BACKENDS_OPENCL_DEVICE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/backend.h"
#include "backends/opencl/api.h"
#include "backends/opencl/discovery.h"
#include "backends/opencl/tiling.h"
#include "base/bytes.h"

namespace assay::opencl {

// The bytes of a device's buffers, any of which may outlive the device.
using ByteCount = std::shared_ptr<std::atomic<int64_t>>;

class Buffer final : public DeviceBuffer {
 public:
  Buffer(Owned<cl_mem> memory, int64_t bytes, ByteCount total)
      : memory_(std::move(memory)), bytes_(bytes), total_(std::move(total)) {
    *total_ += bytes_;
  }
  ~Buffer() override { *total_ -= bytes_; }

  // Null for null, which is where an empty tensor lies.
  static cl_mem MemoryOf(const DeviceBuffer* buffer) {
    return buffer == nullptr
               ? nullptr
               : static_cast<const Buffer*>(buffer)->memory_.get();
  }

 private:
  Owned<cl_mem> memory_;
  int64_t bytes_;
  ByteCount total_;
};

// Read-only data on the device. Null if it is empty.
using Constant = std::shared_ptr<const Buffer>;

// A context on one device, with the programs and the weights that were sent
// there. Thread-safe.
class Device {
 public:
  static absl::StatusOr<std::shared_ptr<Device>> Open(
      const DeviceDescription& description);
  Device(DeviceDescription description, Owned<cl_context> context);

  const Capabilities& capabilities() const { return description_.capabilities; }
  bool is_cpu() const { return description_.info.kind == "cpu"; }
  // What was stored for the device when it was opened, or else its default.
  const Tiling& tiling() const { return tiling_; }
  int64_t allocated_bytes() const { return *allocated_; }

  // Builds one of kernels/sources.h, or finds it built. `defines` are compiler
  // options, and never hold anything from a model. Lasts as long as the device.
  absl::StatusOr<cl_program> Program(const char* source,
                                     const std::string& defines) {
    return Program(Sources{source}, defines);
  }
  // The same for several, one after the other.
  using Sources = std::vector<const char*>;
  absl::StatusOr<cl_program> Program(const Sources& sources,
                                     const std::string& defines);
  // Arguments belong to a kernel object, so each user needs one of its own.
  absl::StatusOr<Owned<cl_kernel>> NewKernel(cl_program program,
                                             const char* name,
                                             int group_size) const;
  absl::StatusOr<Owned<cl_command_queue>> NewQueue() const;

  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(size_t bytes) const;
  // In host memory that the device reaches by DMA.
  absl::StatusOr<std::unique_ptr<Buffer>> AllocatePinned(size_t bytes) const {
    return NewBuffer(CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
  }
  absl::StatusOr<Constant> Upload(ByteSpan bytes) const;
  template <typename T>
  absl::StatusOr<Constant> Upload(const std::vector<T>& elements) const {
    return Upload(std::as_bytes(std::span(elements)));
  }

  // Gives operators that share a model's `data` one copy of it. `layout` tells
  // apart the ways in which `upload` may arrange it. The result must not
  // outlive `data`.
  absl::StatusOr<Constant> Share(
      ByteSpan data, std::vector<int64_t> layout,
      const std::function<absl::StatusOr<Constant>()>& upload);

 private:
  using ConstantKey = std::tuple<const void*, size_t, std::vector<int64_t>>;

  absl::StatusOr<std::unique_ptr<Buffer>> NewBuffer(cl_mem_flags flags,
                                                    size_t bytes,
                                                    const void* data) const;

  DeviceDescription description_;
  Owned<cl_context> context_;
  Tiling tiling_;
  ByteCount allocated_ = std::make_shared<std::atomic<int64_t>>();
  std::mutex mutex_;
  std::map<std::pair<Sources, std::string>, Owned<cl_program>> programs_;
  std::map<ConstantKey, std::weak_ptr<const Buffer>> constants_;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_DEVICE_H_
