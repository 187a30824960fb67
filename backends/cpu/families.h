#ifndef ASSAY_BACKENDS_CPU_FAMILIES_H_
#define ASSAY_BACKENDS_CPU_FAMILIES_H_

#include <memory>
#include <span>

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
extern const KernelEntry kConstantMatMulKernel;
extern const KernelEntry kIntegerConvolutionKernel;
extern const KernelEntry kIntegerMatMulKernel;
extern const KernelEntry kMatMulKernel;
extern const KernelEntry kComputedIntegerMatMulKernel;
extern const KernelEntry kDepthwiseTransposeKernel;
extern const KernelEntry kTransposeConvolutionKernel;
extern const KernelEntry kPoolKernel;
extern const KernelEntry kIndexedPoolKernel;
extern const KernelEntry kComputedFilterKernel;
extern const KernelEntry kEinsumKernel;
extern const KernelEntry kCumSumKernel;
extern const KernelEntry kClassSuppressionKernel;
extern const KernelEntry kRoiAlignKernel;
extern const KernelEntry kTopKKernel;
extern const KernelEntry kNonZeroKernel;
extern const KernelEntry kIntegerReduceKernel;
extern const KernelEntry kArgReduceKernel;
extern const KernelEntry kL2NormKernel;
extern const KernelEntry kGridSampleKernel;

std::span<const KernelEntry> UnaryKernels();
std::span<const KernelEntry> BinaryKernels();
std::span<const KernelEntry> ElementKernels();
std::span<const KernelEntry> QuantizationKernels();
std::span<const KernelEntry> ReductionKernels();
std::span<const KernelEntry> SoftmaxKernels();
std::span<const KernelEntry> StandardizationKernels();
std::span<const KernelEntry> MovementKernels();
std::span<const KernelEntry> IndexingKernels();
std::span<const KernelEntry> ElementIndexingKernels();
std::span<const KernelEntry> FourierKernels();
std::span<const KernelEntry> ResizeKernels();
std::span<const KernelEntry> AttentionKernels();
std::span<const KernelEntry> RecurrentKernels();
std::span<const KernelEntry> GatedRecurrentKernels();

inline absl::Status SupportsEvery(const NodeView& /*node*/) {
  return absl::OkStatus();
}
// Of a node with ScatterAttributes.
absl::Status SupportsScatterReduction(const NodeView& node);
// Of a kBinary node: declines all but 8-bit sums, differences and products.
absl::Status SupportsByteArithmetic(const NodeView& node);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_FAMILIES_H_
