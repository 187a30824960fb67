#include "validator/ir/attributes/conversion.h"

#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

absl::Status CastTo(DataType target, NodeReader& reader, Node& node) {
  reader.SetOutputType(0, target);
  node.attributes = CastAttributes{
      .minifloats = {.saturate = reader.Flag("saturate", true),
                     .power_of_two = static_cast<MinifloatRounding::Direction>(
                         reader.Choice("round_mode",
                                       {"up", "down", "nearest"}))},
      .narrow_integers_wrap = true};
  if (target == reader.input_type(0)) node.kind = OpKind::kIdentity;
  return absl::OkStatus();
}

absl::Status Cast(NodeReader& reader, Node& node) {
  return CastTo(reader.Type("to"), reader, node);
}

// The second operand stays, so that it does not look unused.
absl::Status CastLike(NodeReader& reader, Node& node) {
  return CastTo(reader.input_type(1), reader, node);
}

absl::Status BitCast(NodeReader& reader, Node& /*node*/) {
  const DataType source = reader.input_type(0);
  const DataType target = reader.Type("to");
  reader.SetOutputType(0, target);
  RETURN_IF_ERROR(reader.status());
  if (BitWidth(source) == BitWidth(target)) return absl::OkStatus();
  return Fault(
      Rule::kCast,
      "the input is %s, of %d bits, but \"to\" is %s, of %d: both must "
      "have one width",
      TypeName(source), BitWidth(source), TypeName(target), BitWidth(target));
}

constexpr OperatorRow kRows[] = {
    {"Cast", OpKind::kCast, Rule::kCast, Cast},
    {"CastLike", OpKind::kCast, Rule::kCast, CastLike},
    {"BitCast", OpKind::kBitcast, Rule::kCast, BitCast},
};

}  // namespace

std::span<const OperatorRow> ConversionRows() { return kRows; }

}  // namespace assay::onnx
