#ifndef ASSAY_BACKENDS_REFERENCE_FAMILIES_H_
#define ASSAY_BACKENDS_REFERENCE_FAMILIES_H_

#include <span>

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

struct KernelEntry {
  OpKind kind;
  // Relies on all that the kind's check-and-infer function checks.
  absl::Status (*run)(KernelContext& context);
  // Declines a valid node that `run` cannot compute. Null if there is none.
  absl::Status (*supports)(const NodeView& node) = nullptr;
};

std::span<const KernelEntry> ConvolutionKernels();
std::span<const KernelEntry> MatrixKernels();
std::span<const KernelEntry> PoolingKernels();
std::span<const KernelEntry> NormalizationKernels();
std::span<const KernelEntry> ResizeKernels();
std::span<const KernelEntry> ElementwiseKernels();
std::span<const KernelEntry> ConversionKernels();
std::span<const KernelEntry> ReductionKernels();
std::span<const KernelEntry> ShapeKernels();
std::span<const KernelEntry> MovementKernels();
std::span<const KernelEntry> SlicingKernels();
std::span<const KernelEntry> IndexingKernels();
std::span<const KernelEntry> WindowKernels();
std::span<const KernelEntry> RecurrentKernels();
std::span<const KernelEntry> DetectionKernels();
std::span<const KernelEntry> LookupKernels();
std::span<const KernelEntry> SignalKernels();
std::span<const KernelEntry> RandomKernels();
std::span<const KernelEntry> ControlFlowKernels();

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_FAMILIES_H_
