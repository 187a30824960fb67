#include "validator/ops/scale_checks.h"

#include "validator/ops/common.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

absl::Status CheckSymmetric(const Subgraph& subgraph, TensorId id) {
  if (id == kNoTensor) return absl::OkStatus();
  const Tensor& tensor = subgraph.tensors[id];
  if (tensor.dtype != DataType::kInt16 || tensor.quantization.zero_point() == 0)
    return absl::OkStatus();
  return Fault(Rule::kTensorZeroPoint,
               "%s is int16 with zero point %d, but this operator needs 0",
               TensorLabel(subgraph, id), tensor.quantization.zero_point());
}

}  // namespace

absl::Status CheckOperandScales(const OpContext& op, int inputs) {
  for (int i = 0; i < inputs; ++i) RETURN_IF_ERROR(CheckQuantizedInput(op, i));
  if (op.output().dtype == DataType::kBool) return absl::OkStatus();
  return CheckQuantizedOutput(op);
}

absl::Status CheckInt16IsSymmetric(const OpContext& op) {
  for (const TensorId id : op.node().inputs)
    RETURN_IF_ERROR(CheckSymmetric(op.subgraph(), id));
  return CheckSymmetric(op.subgraph(), op.node().outputs[0]);
}

}  // namespace assay
