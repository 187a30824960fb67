#include "validator/ops/infer.h"

#include <array>

#include "validator/ops/families.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

const OpDefinition* FindDefinition(OpKind kind) {
  static const auto kByKind = [] {
    std::array<const OpDefinition*, static_cast<size_t>(OpKind::kCount)> table =
        {};
    for (const auto family : {ConvolutionOps(),
                              MatrixOps(),
                              PoolingOps(),
                              NormalizationOps(),
                              ResizeOps(),
                              ElementwiseOps(),
                              ConversionOps(),
                              ReductionOps(),
                              ShapeOps(),
                              MovementOps(),
                              SlicingOps(),
                              IndexingOps(),
                              WindowOps(),
                              RecurrentOps(),
                              DetectionOps(),
                              LookupOps(),
                              SignalOps(),
                              RandomOps(),
                              UnfoldingOps(),
                              LinearAlgebraOps(),
                              LinearQuantizationOps(),
                              StandardizationOps(),
                              AttentionOps(),
                              LossOps(),
                              ResampleOps(),
                              SamplingOps(),
                              CroppingOps(),
                              ScatterOps(),
                              GatedRecurrentOps(),
                              SpectrumOps(),
                              TextOps(),
                              LoopOps(),
                              ControlFlowOps()}) {
      for (const OpDefinition& definition : family) {
        table[static_cast<size_t>(definition.kind)] = &definition;
      }
    }
    return table;
  }();
  return kByKind[static_cast<size_t>(kind)];
}

absl::Status CheckOperandLimits(const OpContext& op) {
  const OperandLimits& limits = op.node().limits;
  if (!op.has_input(limits.input)) return absl::OkStatus();
  RETURN_IF_ERROR(op.CheckType(limits.input, limits.types));
  if (op.shape(limits.input).rank() <= limits.max_rank) return absl::OkStatus();
  return op.ShapeOfRank(limits.input, 0, limits.max_rank).status();
}

// The real shape may not be the declared one that the scales were counted
// against.
absl::Status CheckScaleCount(const Subgraph& subgraph, TensorId id,
                             const Shape& shape) {
  const Quantization& quantization = subgraph.tensors[id].quantization;
  if (!quantization.per_axis() || !shape.has_rank() ||
      (quantization.axis < shape.rank() &&
       !ProvablyDiffer(shape[quantization.axis],
                       std::ssize(quantization.scales)))) {
    return absl::OkStatus();
  }
  return Fault(Rule::kTensorPerChannel, "%s has %s, but shape %s",
               TensorLabel(subgraph, id), quantization.ToString(), shape);
}

}  // namespace

absl::Status InferNode(OpContext& op, const Limits& limits) {
  const OpDefinition* definition = FindDefinition(op.kind());
  if (definition == nullptr)
    return op.Fail("Assay has no check for this operator");
  RETURN_IF_ERROR(CheckOperandLimits(op));
  for (int i = 0; i < op.input_count(); ++i) {
    if (op.has_input(i))
      RETURN_IF_ERROR(
          CheckScaleCount(op.subgraph(), op.node().inputs[i], op.shape(i)));
  }
  absl::Status status = definition->infer(op);
  if (!status.ok() && !OpContext::IsPostponed(status)) return status;
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(CheckScaleCount(op.subgraph(), op.node().outputs[i],
                                    op.outputs()[i].shape));
    if (const int rank = op.outputs()[i].shape.rank(); rank > limits.max_rank) {
      return Fault(Rule::kLimitRank, "%s would have rank %d, over %s",
                   op.OutputName(i), rank,
                   DescribeLimit(limits, &Limits::max_rank));
    }
  }
  return status;
}

}  // namespace assay
