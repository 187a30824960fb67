#ifndef ASSAY_BACKENDS_OPENCL_FAULT_LOG_H_
#define ASSAY_BACKENDS_OPENCL_FAULT_LOG_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "backends/opencl/api.h"
#include "backends/opencl/device.h"
#include "validator/ir/node_view.h"

namespace assay::opencl {

// Records on the device in which the launches of one queue report faults in
// their data, so that the host need not wait for any of them.
class FaultLog {
 public:
  bool full() const;
  // A blank record for a launch of `node`. Requires that the log is not full.
  absl::Status Add(const NodeView& node, const Device& device,
                   cl_command_queue queue);
  cl_mem memory() const { return Buffer::MemoryOf(records_.get()); }
  size_t newest_offset() const;

  // Empties the log, and gives its first fault. Waits unless it was empty.
  absl::Status Collect(cl_command_queue queue);

 private:
  std::unique_ptr<Buffer> records_;
  std::vector<NodeView> nodes_;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_FAULT_LOG_H_
