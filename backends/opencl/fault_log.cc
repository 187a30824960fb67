#include "backends/opencl/fault_log.h"

#include <utility>

#include "backends/opencl/kernels/parameters.h"
#include "backends/reference/index_rows.h"
#include "backends/runtime/program.h"

namespace assay::opencl {
namespace {

constexpr size_t kRecords = 256;

absl::Status Describe(const IndexFault& fault, const NodeView& node) {
  const int64_t index =
      int64_t{fault.high_bits} * (int64_t{1} << 32) + fault.low_bits;
  return AtNode(
      reference::IndexError(fault.element, index, fault.least, fault.extent),
      static_cast<int32_t>(&node.subgraph() - node.graph().subgraphs.data()),
      node.node());
}

}  // namespace

bool FaultLog::full() const { return nodes_.size() == kRecords; }

size_t FaultLog::newest_offset() const {
  return (nodes_.size() - 1) * sizeof(IndexFault);
}

absl::Status FaultLog::Add(const NodeView& node, const Device& device,
                           cl_command_queue queue) {
  constexpr size_t kBytes = kRecords * sizeof(IndexFault);
  if (records_ == nullptr) {
    ASSIGN_OR_RETURN(records_, device.Allocate(kBytes));
  }
  if (nodes_.empty()) {
    const cl_int zero = 0;
    RETURN_IF_ERROR(CL_CALL(clEnqueueFillBuffer, queue, memory(), &zero,
                            sizeof(zero), 0, kBytes, 0, nullptr, nullptr));
  }
  nodes_.push_back(node);
  return absl::OkStatus();
}

absl::Status FaultLog::Collect(cl_command_queue queue) {
  if (nodes_.empty()) return absl::OkStatus();
  const std::vector<NodeView> nodes = std::exchange(nodes_, {});
  std::vector<IndexFault> faults(nodes.size());
  RETURN_IF_ERROR(CL_CALL(clEnqueueReadBuffer, queue, memory(), CL_BLOCKING, 0,
                          faults.size() * sizeof(IndexFault), faults.data(), 0,
                          nullptr, nullptr));
  for (size_t i = 0; i < faults.size(); ++i) {
    if (faults[i].found != 0) return Describe(faults[i], nodes[i]);
  }
  return absl::OkStatus();
}

}  // namespace assay::opencl
