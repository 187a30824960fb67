#include "validator/ops/infer.h"

#include <array>

#include "validator/ops/families.h"

namespace assay {
namespace {

const OpDefinition* FindDefinition(OpKind kind) {
  static const auto kByKind = [] {
    std::array<const OpDefinition*, static_cast<size_t>(OpKind::kCount)> table =
        {};
    for (const auto family :
         {ConvolutionOps(), MatrixOps(), PoolingOps(), NormalizationOps(),
          ResizeOps(), ElementwiseOps(), ConversionOps(), ReductionOps(),
          ShapeOps(), MovementOps(), SlicingOps(), IndexingOps(), WindowOps(),
          RecurrentOps(), DetectionOps(), LookupOps(), SignalOps(), RandomOps(),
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

}  // namespace

absl::Status InferNode(OpContext& op, const Limits& limits) {
  const OpDefinition* definition = FindDefinition(op.kind());
  if (definition == nullptr)
    return op.Fail("Assay has no check for this operator");
  RETURN_IF_ERROR(CheckOperandLimits(op));
  absl::Status status = definition->infer(op);
  for (int i = 0; i < op.output_count(); ++i) {
    if (const int rank = op.outputs()[i].shape.rank(); rank > limits.max_rank) {
      return Fault(Rule::kLimitRank, "%s would have rank %d, over %s",
                   op.OutputName(i), rank,
                   DescribeLimit(limits, &Limits::max_rank));
    }
  }
  return status;
}

}  // namespace assay
