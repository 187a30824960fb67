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
std::span<const OpDefinition> ControlFlowOps();

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_FAMILIES_H_
