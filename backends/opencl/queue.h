#ifndef ASSAY_BACKENDS_OPENCL_QUEUE_H_
#define ASSAY_BACKENDS_OPENCL_QUEUE_H_

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "backends/backend.h"
#include "backends/opencl/api.h"
#include "backends/opencl/device.h"
#include "backends/opencl/fault_log.h"

namespace assay::opencl {

// Transfers go through pinned memory, so that a copy engine can do them while
// the device computes for other queues. An upload does not wait for the device.
class Queue : public DeviceQueue {
 public:
  Queue(std::shared_ptr<const Device> device, Owned<cl_command_queue> queue)
      : device_(std::move(device)), queue_(std::move(queue)) {}
  Queue(Queue&&) = default;
  // Waits for what a failed or cancelled run left behind.
  ~Queue() override;

  absl::StatusOr<std::unique_ptr<DeviceBuffer>> Allocate(size_t bytes) override;
  absl::Status Upload(ByteSpan from, const DeviceBuffer& to,
                      size_t offset) override;
  absl::Status Download(const DeviceBuffer& from, size_t offset,
                        std::span<std::byte> to) override;
  absl::Status Finish() override;

  // Enqueues `groups` work-groups, with the arguments that `kernel` has now.
  absl::Status Launch(cl_kernel kernel, size_t groups, size_t group_size);

  // For the next launch. Finish() and Download() report what it writes there.
  absl::Status AddFaultRecord(const NodeView& node);
  const FaultLog& faults() const { return faults_; }

 private:
  // Pinned memory that no queued transfer uses. Waits if there is none.
  absl::StatusOr<std::span<std::byte>> Stage(size_t bytes);
  absl::Status Pin(size_t bytes);
  void Unpin();

  std::shared_ptr<const Device> device_;
  Owned<cl_command_queue> queue_;
  std::unique_ptr<Buffer> pinned_;
  // All of `pinned_`, mapped.
  std::span<std::byte> staging_;
  // The bytes at its start that transfers have used since the last wait.
  size_t staged_ = 0;
  FaultLog faults_;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_QUEUE_H_
