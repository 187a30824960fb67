#ifndef ASSAY_BACKENDS_BACKEND_H_
#define ASSAY_BACKENDS_BACKEND_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "backends/backend_kind.h"
#include "backends/kernel.h"
#include "base/bytes.h"

namespace assay {

// Memory on a device. Only its backend knows what is inside.
class DeviceBuffer {
 public:
  virtual ~DeviceBuffer() = default;
};

// One session's in-order stream of work on a device. Kernels add to it without
// waiting. Sizes are never 0.
class DeviceQueue {
 public:
  virtual ~DeviceQueue() = default;
  virtual absl::StatusOr<std::unique_ptr<DeviceBuffer>> Allocate(
      size_t bytes) = 0;
  // Both return once the host's side may be used again.
  virtual absl::Status Upload(ByteSpan from, const DeviceBuffer& to,
                              size_t offset) = 0;
  virtual absl::Status Download(const DeviceBuffer& from, size_t offset,
                                std::span<std::byte> to) = 0;
  // Waits for all queued work, and reports a fault that a kernel found in its
  // data.
  virtual absl::Status Finish() = 0;
};

// Thread-safe.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual BackendKind kind() const = 0;

  // OK, or Decline() with the reason. Has no side effects. Goes by types,
  // attributes, and the shapes and lifetimes of tensors, but not by their data.
  // Shapes of computed tensors may be symbolic or of unknown rank.
  virtual absl::Status Supports(const NodeView& node) const = 0;

  // Accepts whatever Supports() did. Packs or uploads the constants that the
  // kernel reads.
  virtual absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const = 0;

  // Null for a backend whose kernels work in host memory.
  virtual absl::StatusOr<std::unique_ptr<DeviceQueue>> OpenQueue() const {
    return std::unique_ptr<DeviceQueue>();
  }

  // The device's memory that its kernels and queues hold now.
  virtual int64_t device_bytes() const { return 0; }
};

// In order of preference. The last is the reference, and only the first may
// have a device.
using BackendChain = std::vector<std::shared_ptr<const Backend>>;

}  // namespace assay

#endif  // ASSAY_BACKENDS_BACKEND_H_
