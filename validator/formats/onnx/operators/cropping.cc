#include "validator/ir/attributes/cropping.h"

#include <utility>

#include "validator/formats/onnx/operators/attribute_operands.h"
#include "validator/formats/onnx/operators/families.h"
#include "validator/ir/attributes/movement.h"

namespace assay::onnx {
namespace {

absl::Status ImportSlice(NodeReader& reader, Node& node) {
  for (const char* name : {"starts", "ends", "axes"})
    AppendIntsOperand(reader, name, node);
  return absl::OkStatus();
}

absl::Status ImportPad(NodeReader& reader, Node& node) {
  constexpr PadMode kModes[] = {PadMode::kConstant, PadMode::kReflect,
                                PadMode::kEdge, PadMode::kWrap};
  const int mode =
      reader.Choice("mode", {"constant", "reflect", "edge", "wrap"});
  node.attributes = PadAttributes{.mode = kModes[mode], .listed_by_side = true};
  AppendIntsOperand(reader, "pads", node);
  if (reader.Has("value")) {
    node.inputs.push_back(reader.FloatAsOperand("value", reader.Float("value"),
                                                reader.input_type(0)));
  }
  return absl::OkStatus();
}

absl::Status ImportCenterCropPad(NodeReader& reader, Node& node) {
  CropOrPadAttributes attrs;
  if (reader.Has("axes")) attrs.axes = reader.WideInts("axes");
  node.attributes = std::move(attrs);
  return absl::OkStatus();
}

absl::Status ImportTrilu(NodeReader& reader, Node& node) {
  node.attributes = TriangleAttributes{.upper = reader.Flag("upper", true)};
  return absl::OkStatus();
}

absl::Status ImportEyeLike(NodeReader& reader, Node& node) {
  reader.SetOutputType(0, reader.Type("dtype", reader.input_type(0)));
  node.attributes = EyeAttributes{.diagonal = reader.WideInt("k")};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"Slice", OpKind::kAxisSlice, Rule::kSlice, ImportSlice},
    {"Pad", OpKind::kPad, Rule::kPad, ImportPad},
    {"CenterCropPad", OpKind::kCropOrPad, Rule::kPad, ImportCenterCropPad},
    {"Trilu", OpKind::kTriangle, Rule::kMatrixDiag, ImportTrilu},
    {"EyeLike", OpKind::kEye, Rule::kMatrixDiag, ImportEyeLike},
};

}  // namespace

std::span<const OperatorRow> CroppingRows() { return kRows; }

}  // namespace assay::onnx
