#include "validator/ir/attributes/shape.h"

#include "base/bytes.h"
#include "validator/formats/onnx/operators/attribute_operands.h"
#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

absl::Status ImportReshape(NodeReader& reader, Node& node) {
  node.attributes = ReshapeAttributes{.zero_copies = !reader.Flag("allowzero"),
                                      .open_ignores_zeros = false};
  return absl::OkStatus();
}

absl::Status ImportFlatten(NodeReader& reader, Node& node) {
  const int axis = reader.Int("axis", 1);
  if (axis < 0 && reader.version() < 11) {
    return Fault(Rule::kAxis,
                 "the axis is %d, but may be negative only from opset 11 on",
                 axis);
  }
  node.attributes = FlattenAttributes{axis};
  return absl::OkStatus();
}

absl::Status ImportSqueeze(NodeReader& reader, Node& node) {
  node.attributes = SqueezeAttributes{reader.WideInts("axes")};
  return absl::OkStatus();
}

absl::Status ImportUnsqueeze(NodeReader& reader, Node& node) {
  AppendIntsOperand(reader, "axes", node);
  return absl::OkStatus();
}

absl::Status ImportShape(NodeReader& reader, Node& node) {
  node.attributes = ShapeAttributes{reader.WideInt("start"),
                                    reader.WideInt("end", INT64_MAX)};
  return absl::OkStatus();
}

absl::StatusOr<TensorId> FillValue(NodeReader& reader) {
  if (!reader.Has("value")) return reader.FloatAsOperand("value", 0);
  ASSIGN_OR_RETURN(const TensorId id, reader.TensorAsOperand("value"));
  const Tensor& value = reader.tensor(id);
  if (value.shape != Shape{1}) {
    return Fault(Rule::kFill,
                 "attribute \"value\" has shape %s but must have shape [1]",
                 value.shape);
  }
  return reader.AsOperand("value", value.dtype, {}, value.data);
}

absl::Status ImportConstantOfShape(NodeReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const TensorId value, FillValue(reader));
  node.inputs.push_back(value);
  reader.SetOutputType(0, reader.tensor(value).dtype);
  return absl::OkStatus();
}

absl::Status ImportRange(NodeReader& reader, Node& node) {
  node.attributes = RangeAttributes{.may_lead_away = true,
                                    .counts_in_single_precision = false};
  const DataType stash = reader.Type("stash_type", DataType::kFloat32);
  if (stash != DataType::kFloat32 &&
      kHalfTypes.contains(reader.input_type(0))) {
    return Unsupported("it adds its steps in another type than float32");
  }
  return absl::OkStatus();
}

absl::Status ImportOneHot(NodeReader& reader, Node& node) {
  node.attributes = OneHotAttributes{.axis = reader.Int("axis", -1),
                                     .negative_indices = true};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"Reshape", OpKind::kReshape, Rule::kReshape, ImportReshape},
    {"Flatten", OpKind::kFlatten, Rule::kReshape, ImportFlatten},
    {"Squeeze", OpKind::kSqueeze, Rule::kReshape, ImportSqueeze},
    {"Unsqueeze", OpKind::kExpandDims, Rule::kReshape, ImportUnsqueeze},
    {"Shape", OpKind::kShape, Rule::kShape, ImportShape},
    {"Size", OpKind::kSize, Rule::kShape},
    {"ConstantOfShape", OpKind::kFill, Rule::kFill, ImportConstantOfShape},
    {"Range", OpKind::kRange, Rule::kRange, ImportRange},
    {"OneHot", OpKind::kOneHot, Rule::kOneHot, ImportOneHot},
};

}  // namespace

std::span<const OperatorRow> ShapeRows() { return kRows; }

}  // namespace assay::onnx
