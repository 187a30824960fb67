#include "validator/ir/attributes/linear_quantization.h"

#include <utility>
#include <vector>

#include "validator/formats/onnx/operators/families.h"
#include "validator/formats/onnx/operators/window_attributes.h"
#include "validator/ir/attributes/matrix.h"

namespace assay::onnx {
namespace {

using enum DataType;
using enum LinearQuantizationAttributes::Operand;

LinearQuantizationAttributes ReadGranularity(NodeReader& reader) {
  return {.axis = reader.Int("axis", 1),
          .block_size = reader.Int("block_size")};
}

// These attributes default to 0, which a file may also spell out.
DataType OptionalType(NodeReader& reader, std::string_view name,
                      DataType otherwise) {
  return reader.WideInt(name) == 0 ? otherwise : reader.Type(name);
}

DataType DefaultPrecision(const NodeReader& reader) {
  const DataType scale = reader.input_type(kScale);
  if (kFloatTypes.contains(scale)) return scale;
  return scale == kInt32 ? kFloat64 : kFloat32;
}

absl::Status QuantizeLinear(NodeReader& reader, Node& node) {
  LinearQuantizationAttributes attributes = ReadGranularity(reader);
  attributes.saturate = reader.Flag("saturate", true);
  attributes.precision =
      OptionalType(reader, "precision", DefaultPrecision(reader));
  node.attributes = attributes;
  const DataType implied =
      reader.has_input(kZeroPoint) ? reader.input_type(kZeroPoint) : kUint8;
  const DataType stored = OptionalType(reader, "output_dtype", implied);
  RETURN_IF_ERROR(reader.status());
  if (!kFloatTypes.contains(attributes.precision)) {
    return Fault(Rule::kQuantize, "precision is %s but must be %s",
                 TypeName(attributes.precision), kFloatTypes.ToString());
  }
  if (reader.has_input(kZeroPoint) && stored != implied) {
    return Fault(Rule::kQuantize, "output_dtype is %s but the zero point is %s",
                 TypeName(stored), TypeName(implied));
  }
  reader.SetOutputType(0, stored);
  return absl::OkStatus();
}

absl::Status DequantizeLinear(NodeReader& reader, Node& node) {
  node.attributes = ReadGranularity(reader);
  reader.SetOutputType(
      0, OptionalType(reader, "output_dtype", reader.input_type(kScale)));
  return absl::OkStatus();
}

absl::Status ConvInteger(NodeReader& reader, Node& node) {
  ASSIGN_OR_RETURN(ConvAttributes attributes, ReadConvAttributes(reader, node));
  node.rule = ConvRule(attributes, reader.tensor(node.inputs[1]).shape);
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

absl::Status MatMulInteger(NodeReader& /*reader*/, Node& node) {
  node.attributes = MatMulAttributes{.any_rank = true};
  return absl::OkStatus();
}

// The file has each tensor before its scale and zero point.
void OrderScaledOperands(Node& node) {
  using Layer = IntegerLayerOperands;
  constexpr int kPositions[] = {
      Layer::kInput,       Layer::kInputScale,      Layer::kInputZeroPoint,
      Layer::kWeights,     Layer::kWeightScale,     Layer::kWeightZeroPoint,
      Layer::kOutputScale, Layer::kOutputZeroPoint, Layer::kBias};
  const std::vector<TensorId> given = node.inputs;
  for (size_t i = 0; i < given.size(); ++i)
    node.inputs[kPositions[i]] = given[i];
}

absl::Status QLinearConv(NodeReader& reader, Node& node) {
  OrderScaledOperands(node);
  return ConvInteger(reader, node);
}

absl::Status QLinearMatMul(NodeReader& reader, Node& node) {
  OrderScaledOperands(node);
  return MatMulInteger(reader, node);
}

constexpr OperatorRow kRows[] = {
    {"ConvInteger", OpKind::kIntegerConv, Rule::kConv2d, ConvInteger},
    {"QLinearConv", OpKind::kIntegerConv, Rule::kConv2d, QLinearConv},
    {"MatMulInteger", OpKind::kIntegerMatMul, Rule::kBatchMatmul,
     MatMulInteger},
    {"QLinearMatMul", OpKind::kIntegerMatMul, Rule::kBatchMatmul,
     QLinearMatMul},
    {"QuantizeLinear", OpKind::kQuantizeLinear, Rule::kQuantize,
     QuantizeLinear},
    {"DequantizeLinear", OpKind::kDequantizeLinear, Rule::kDequantize,
     DequantizeLinear},
    {"DynamicQuantizeLinear", OpKind::kDynamicQuantize, Rule::kQuantize},
};

}  // namespace

std::span<const OperatorRow> LinearQuantizationRows() { return kRows; }

}  // namespace assay::onnx
