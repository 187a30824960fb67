#include "backends/cpu/cpu_backend.h"

#include <unistd.h>

#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "backends/cpu/families.h"
#include "backends/cpu/memory.h"
#include "backends/thread_pool.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay {
namespace cpu {
namespace {

// Of the entries for a kind, the first that supports a node gets it.
constexpr const KernelEntry* kEntries[] = {
    &kComputedFilterKernel,
    &kConvolutionKernel,
    &kFullyConnectedKernel,
    &kConstantMatMulKernel,
    &kIntegerConvolutionKernel,
    &kIntegerMatMulKernel,
    &kMatMulKernel,
    &kComputedIntegerMatMulKernel,
    &kDepthwiseTransposeKernel,
    &kTransposeConvolutionKernel,
    &kIndexedPoolKernel,
    &kPoolKernel,
    &kEinsumKernel,
    &kCumSumKernel,
    &kClassSuppressionKernel,
    &kRoiAlignKernel,
    &kTopKKernel,
    &kNonZeroKernel,
    &kIntegerReduceKernel,
    &kArgReduceKernel,
    &kL2NormKernel,
    &kGridSampleKernel,
};

const std::vector<const KernelEntry*>& AllEntries() {
  static const auto kAll = [] {
    std::vector all(std::begin(kEntries), std::end(kEntries));
    for (const auto family :
         {UnaryKernels(), BinaryKernels(), ElementKernels(),
          QuantizationKernels(), ReductionKernels(), SoftmaxKernels(),
          StandardizationKernels(), MovementKernels(), IndexingKernels(),
          ElementIndexingKernels(), FourierKernels(), ResizeKernels(),
          AttentionKernels(), RecurrentKernels(), GatedRecurrentKernels()}) {
      for (const KernelEntry& entry : family) all.push_back(&entry);
    }
    return all;
  }();
  return kAll;
}

absl::StatusOr<const KernelEntry*> Find(const NodeView& node) {
  absl::Status status = Decline("there is no tuned kernel for it");
  for (const KernelEntry* entry : AllEntries()) {
    if (entry->kind != node.kind()) continue;
    status = entry->supports(node);
    if (status.ok()) return entry;
  }
  return status;
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(Target target) : target_(target) {}

  BackendKind kind() const override { return BackendKind::kCpu; }

  absl::Status Supports(const NodeView& node) const override {
    return Find(node).status();
  }

  absl::StatusOr<std::unique_ptr<Kernel>> Compile(
      const NodeView& node) const override {
    ASSIGN_OR_RETURN(const KernelEntry* entry, Find(node));
    const int64_t before = AlignedBytes::LastingTotal();
    std::unique_ptr<Kernel> kernel = entry->compile(node, target_);
    if (HasWeights(node.kind()))
      kernel->set_packed_bytes(AlignedBytes::LastingTotal() - before);
    return kernel;
  }

 private:
  Target target_;
};

std::string ProcessorName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) {
      return std::string(
          absl::StripAsciiWhitespace(line.substr(line.find(':') + 1)));
    }
  }
  return "CPU";
}

}  // namespace
}  // namespace cpu

DeviceInfo DescribeCpu() {
  return {
      .id = "cpu",
      .name = cpu::ProcessorName(),
      .kind = "cpu",
      .compute_units = AvailableCores(),
      .memory_bytes = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE),
      .details = cpu::TargetName(cpu::SupportedTargets().back())};
}

std::shared_ptr<const Backend> MakeCpuBackend() {
  return MakeCpuBackend(cpu::SupportedTargets().back());
}

std::shared_ptr<const Backend> MakeCpuBackend(cpu::Target target) {
  return std::make_shared<cpu::CpuBackend>(target);
}

}  // namespace assay
