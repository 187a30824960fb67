#ifndef ASSAY_VALIDATOR_OPS_FAMILIES_H_
#define ASSAY_VALIDATOR_OPS_FAMILIES_H_

#include <span>

#include "absl/status/status.h"
#include "validator/ops/op_context.h"

namespace assay {

struct OpDefinition {
  OpKind kind;
  // Checks the node and sets each of its outputs. See OpContext.
  absl::Status (*infer)(OpContext& op);
};

std::span<const OpDefinition> ConvolutionOps();
std::span<const OpDefinition> MatrixOps();
std::span<const OpDefinition> PoolingOps();
std::span<const OpDefinition> NormalizationOps();
std::span<const OpDefinition> ResizeOps();
std::span<const OpDefinition> ElementwiseOps();
std::span<const OpDefinition> ConversionOps();
std::span<const OpDefinition> ReductionOps();
std::span<const OpDefinition> ShapeOps();
std::span<const OpDefinition> MovementOps();
std::span<const OpDefinition> SlicingOps();
std::span<const OpDefinition> IndexingOps();
std::span<const OpDefinition> WindowOps();
std::span<const OpDefinition> RecurrentOps();
std::span<const OpDefinition> DetectionOps();
std::span<const OpDefinition> LookupOps();
std::span<const OpDefinition> SignalOps();
std::span<const OpDefinition> RandomOps();
std::span<const OpDefinition> UnfoldingOps();
std::span<const OpDefinition> LinearAlgebraOps();
std::span<const OpDefinition> LinearQuantizationOps();
std::span<const OpDefinition> StandardizationOps();
std::span<const OpDefinition> AttentionOps();
std::span<const OpDefinition> LossOps();
std::span<const OpDefinition> ResampleOps();
std::span<const OpDefinition> SamplingOps();
std::span<const OpDefinition> CroppingOps();
std::span<const OpDefinition> ScatterOps();
std::span<const OpDefinition> GatedRecurrentOps();
std::span<const OpDefinition> SpectrumOps();
std::span<const OpDefinition> TextOps();
std::span<const OpDefinition> LoopOps();
std::span<const OpDefinition> ControlFlowOps();

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_FAMILIES_H_
