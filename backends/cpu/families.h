#ifndef ASSAY_BACKENDS_CPU_FAMILIES_H_
#define ASSAY_BACKENDS_CPU_FAMILIES_H_

#include <memory>

#include "absl/status/status.h"
#include "backends/cpu/simd/target.h"
#include "backends/kernel.h"

namespace assay::cpu {

// One way to compute the nodes of a kind.
struct KernelEntry {
  OpKind kind;
  absl::Status (*supports)(const NodeView& node);
  std::unique_ptr<Kernel> (*compile)(const NodeView& node, Target target);
};

extern const KernelEntry kConvolutionKernel;
extern const KernelEntry kFullyConnectedKernel;
extern const KernelEntry kPoolKernel;
extern const KernelEntry kPadKernel;

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_FAMILIES_H_
