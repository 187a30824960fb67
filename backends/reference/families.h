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

// Runs `run` with float32 in place of each float16 and bfloat16 operand, and
// rounds its results.
absl::Status RunInFloat32(absl::Status (*run)(KernelContext&),
                          KernelContext& context);

// For a table: {OpKind::kConv, HalvesWidened<RunConv>}.
template <absl::Status (*kRun)(KernelContext&)>
absl::Status HalvesWidened(KernelContext& context) {
  return RunInFloat32(kRun, context);
}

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
std::span<const KernelEntry> UnfoldingKernels();
std::span<const KernelEntry> LinearAlgebraKernels();
std::span<const KernelEntry> LinearQuantizationKernels();
std::span<const KernelEntry> StandardizationKernels();
std::span<const KernelEntry> AttentionKernels();
std::span<const KernelEntry> LossKernels();
std::span<const KernelEntry> ResampleKernels();
std::span<const KernelEntry> SamplingKernels();
std::span<const KernelEntry> CroppingKernels();
std::span<const KernelEntry> ScatterKernels();
std::span<const KernelEntry> GatedRecurrentKernels();
std::span<const KernelEntry> SpectrumKernels();
std::span<const KernelEntry> TextKernels();
std::span<const KernelEntry> LoopKernels();
std::span<const KernelEntry> ControlFlowKernels();

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_FAMILIES_H_
