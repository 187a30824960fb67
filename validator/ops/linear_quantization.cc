#include "validator/ir/attributes/linear_quantization.h"

#include "validator/ops/expect.h"
#include "validator/ops/families.h"
#include "validator/ops/integer_layers.h"
#include "validator/ops/scale_operands.h"

namespace assay {
namespace {

using enum LinearQuantizationAttributes::Operand;

absl::StatusOr<int> QuantizedAxis(const OpContext& op) {
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kInput));
  return op.Axis(op.attrs<LinearQuantizationAttributes>().axis,
                 static_cast<int>(input.size()));
}

absl::Status CheckScalesOfBlocks(const OpContext& op, int32_t block_size) {
  if (block_size < 0) {
    return Fault(Rule::kTensorBlockQuant,
                 "block_size is %d but may not be negative", block_size);
  }
  ASSIGN_OR_RETURN(const int axis, QuantizedAxis(op));
  Dims needed = op.shape(kInput).dims();
  needed[axis] = CeilDiv(needed[axis], block_size);
  const std::string meaning =
      absl::StrFormat("that of %s with axis %d in blocks of %d",
                      op.Name(kInput), axis, block_size);
  return ExpectShape(op, kScale, needed, meaning.c_str(),
                     Rule::kTensorBlockQuant);
}

absl::Status CheckScalesOfAxis(const OpContext& op) {
  const Shape& scales = op.shape(kScale);
  if (MayBePerTensor(scales)) return absl::OkStatus();
  if (scales.rank() > 1) {
    return Fault(Rule::kTensorPerChannel,
                 "%s has shape %s, but without a block_size the scales are a "
                 "scalar or a vector",
                 op.Name(kScale), scales);
  }
  ASSIGN_OR_RETURN(const int axis, QuantizedAxis(op));
  const Shape& input = op.shape(kInput);
  if (!ProvablyDiffer(scales[0], input[axis])) return absl::OkStatus();
  return Fault(Rule::kTensorPerChannel,
               "%s has %s scales, but %s has shape %s, with %s along axis %d",
               op.Name(kScale), scales[0], op.Name(kInput), input, input[axis],
               axis);
}

absl::Status InferLinearQuantization(OpContext& op) {
  RETURN_IF_ERROR(op.SetOutput(0, op.output().dtype, op.shape(kInput)));
  RETURN_IF_ERROR(CheckConstantScales(op, kScale,
                                      op.kind() == OpKind::kQuantizeLinear
                                          ? ScaleUse::kDivisor
                                          : ScaleUse::kFactor));
  const int32_t block_size =
      op.attrs<LinearQuantizationAttributes>().block_size;
  const absl::Status scales = block_size == 0
                                  ? CheckScalesOfAxis(op)
                                  : CheckScalesOfBlocks(op, block_size);
  if (!OpContext::IsPostponed(scales)) RETURN_IF_ERROR(scales);
  return CheckZeroPointShape(op, kZeroPoint, kScale);
}

absl::Status InferDynamicQuantize(OpContext& op) {
  RETURN_IF_ERROR(op.SetOutput(0, DataType::kUint8, op.shape(kInput)));
  RETURN_IF_ERROR(op.SetOutput(kScale, DataType::kFloat32, Shape::Scalar()));
  return op.SetOutput(kZeroPoint, DataType::kUint8, Shape::Scalar());
}

constexpr OpDefinition kOps[] = {
    {OpKind::kQuantizeLinear, InferLinearQuantization},
    {OpKind::kDequantizeLinear, InferLinearQuantization},
    {OpKind::kDynamicQuantize, InferDynamicQuantize},
    {OpKind::kIntegerConv, InferIntegerConv},
    {OpKind::kIntegerMatMul, InferIntegerMatMul},
};

}  // namespace

std::span<const OpDefinition> LinearQuantizationOps() { return kOps; }

}  // namespace assay
