#ifndef ASSAY_BACKENDS_OPENCL_QUEUE_H_
#define ASSAY_BACKENDS_OPENCL_QUEUE_H_

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "backends/backend.h"
#include "backends/opencl/api.h"
#include "backends/opencl/device.h"

namespace assay::opencl {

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

 private:
  std::shared_ptr<const Device> device_;
  Owned<cl_command_queue> queue_;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_QUEUE_H_
