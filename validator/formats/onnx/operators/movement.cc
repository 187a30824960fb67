#include "validator/ir/attributes/movement.h"

#include <cstdint>

#include "validator/formats/onnx/operators/attribute_operands.h"
#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

absl::Status ImportConcat(NodeReader& reader, Node& node) {
  node.attributes = AxisAttributes{reader.Int("axis")};
  return absl::OkStatus();
}

absl::Status CheckPartCount(NodeReader& reader, const Node& node) {
  if (reader.Has("num_outputs") == reader.has_input(1)) {
    return Fault(Rule::kSplit, "it has %s, but needs exactly one of them",
                 reader.has_input(1)
                     ? "both sizes and attribute \"num_outputs\""
                     : "neither sizes nor attribute \"num_outputs\"");
  }
  const int64_t parts = std::ssize(node.outputs);
  const int64_t stated = reader.WideInt("num_outputs", parts);
  if (stated == parts) return absl::OkStatus();
  return Fault(Rule::kSplit,
               "attribute \"num_outputs\" is %d, but there are %d outputs",
               stated, parts);
}

absl::Status ImportSplit(NodeReader& reader, Node& node) {
  const bool uneven = reader.version() >= 18;
  if (uneven) RETURN_IF_ERROR(CheckPartCount(reader, node));
  if (!reader.WideInts("split").empty())
    AppendIntsOperand(reader, "split", node);
  const TensorId axis = reader.IntAsOperand("axis", reader.WideInt("axis"));
  node.inputs.insert(node.inputs.begin() + 1, axis);
  node.attributes = SplitAttributes{.open_size = false, .uneven = uneven};
  return absl::OkStatus();
}

absl::Status ImportTranspose(NodeReader& reader, Node& node) {
  for (const int64_t axis : reader.WideInts("perm")) {
    if (axis < 0) {
      return Fault(Rule::kTranspose,
                   "attribute \"perm\" lists axis %d, but none may be negative",
                   axis);
    }
  }
  AppendIntsOperand(reader, "perm", node);
  return absl::OkStatus();
}

absl::Status ImportExpand(NodeReader& /*reader*/, Node& node) {
  node.attributes = BroadcastAttributes{.two_way = true};
  return absl::OkStatus();
}

absl::Status ImportBlocks(NodeReader& reader, Node& node) {
  node.attributes = BlockAttributes{
      .block_size = reader.Int("blocksize"),
      .channels_first = true,
      .block_is_innermost = reader.Choice("mode", {"DCR", "CRD"}) == 1};
  return absl::OkStatus();
}

absl::Status ImportReverseSequence(NodeReader& reader, Node& node) {
  const ReverseSequenceAttributes attrs = {
      .sequence_axis = reader.Int("time_axis", 0),
      .batch_axis = reader.Int("batch_axis", 1)};
  if (attrs.sequence_axis > 1 || attrs.batch_axis > 1) {
    return Fault(Rule::kReverse,
                 "the time axis is %d and the batch axis %d, but one must be 0 "
                 "and the other 1",
                 attrs.sequence_axis, attrs.batch_axis);
  }
  node.attributes = attrs;
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"Concat", OpKind::kConcat, Rule::kConcat, ImportConcat},
    {"Split", OpKind::kSplit, Rule::kSplit, ImportSplit},
    {"Transpose", OpKind::kTranspose, Rule::kTranspose, ImportTranspose},
    {"Expand", OpKind::kBroadcastTo, Rule::kBroadcastTo, ImportExpand},
    {"Tile", OpKind::kTile, Rule::kTile},
    {"DepthToSpace", OpKind::kDepthToSpace, Rule::kSpaceDepth, ImportBlocks},
    {"SpaceToDepth", OpKind::kSpaceToDepth, Rule::kSpaceDepth, ImportBlocks},
    {"ReverseSequence", OpKind::kReverseSequence, Rule::kReverse,
     ImportReverseSequence},
};

}  // namespace

std::span<const OperatorRow> MovementRows() { return kRows; }

}  // namespace assay::onnx
