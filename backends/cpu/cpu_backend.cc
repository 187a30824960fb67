#include "backends/cpu/cpu_backend.h"

namespace assay {
namespace {

class CpuBackend final : public Backend {
 public:
  BackendKind kind() const override { return BackendKind::kCpu; }
  absl::Status Supports(const NodeView& /*node*/) const override {
    return Decline("there is no tuned kernel for it");
  }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const override {
    return Supports(node);
  }
};

}  // namespace

DeviceInfo DescribeCpu() {
  return {.id = "cpu", .kind = "cpu", .compute_units = 1};
}

std::shared_ptr<const Backend> MakeCpuBackend() {
  return std::make_shared<CpuBackend>();
}

}  // namespace assay
