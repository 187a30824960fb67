#include <utility>

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/copied_types.h"
#include "validator/formats/tflite/operators/families.h"
#include "validator/ir/attributes/movement.h"

namespace assay::tflite {
namespace {

absl::Status CheckPartCount(const Node& node, int stated,
                            const std::vector<TensorId>& parts) {
  if (stated == std::ssize(parts)) return absl::OkStatus();
  return Fault(node.rule, "the options state %d parts but the operator has %d",
               stated, parts.size());
}

absl::Status ImportConcat(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Concat>(fb::Options::Concat));
  ASSIGN_OR_RETURN(const Activation activation,
                   OperatorReader::AnyActivation(options->activation()));
  if (activation != Activation::kNone) {
    return Fault(Rule::kConcat,
                 "the options ask for a fused activation, but this operator "
                 "takes none");
  }
  node.attributes = AxisAttributes{options->axis()};
  return absl::OkStatus();
}

absl::Status ImportPack(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Stack>(fb::Options::Pack));
  node.attributes = AxisAttributes{options->axis()};
  return CheckPartCount(node, options->count(), node.inputs);
}

absl::Status ImportUnpack(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Stack>(fb::Options::Unpack));
  node.attributes = AxisAttributes{options->axis()};
  return CheckPartCount(node, options->count(), node.outputs);
}

// The file has (axis, input).
absl::Status ImportSplit(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Split>(fb::Options::Split));
  std::swap(node.inputs[0], node.inputs[1]);
  node.attributes = SplitAttributes();
  return CheckPartCount(node, options->count(), node.outputs);
}

// The file has (input, sizes, axis).
absl::Status ImportSplitV(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Split>(fb::Options::SplitV));
  std::swap(node.inputs[1], node.inputs[2]);
  node.attributes = SplitAttributes();
  return CheckPartCount(node, options->count(), node.outputs);
}

absl::Status ImportStridedSlice(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::StridedSlice>(fb::Options::StridedSlice));
  node.attributes = StridedSliceAttributes{
      .begin_mask = static_cast<uint32_t>(options->begin_mask()),
      .end_mask = static_cast<uint32_t>(options->end_mask()),
      .ellipsis_mask = static_cast<uint32_t>(options->ellipsis_mask()),
      .new_axis_mask = static_cast<uint32_t>(options->new_axis_mask()),
      .shrink_mask = static_cast<uint32_t>(options->shrink_mask()),
      .end_is_offset = options->end_is_offset()};
  return absl::OkStatus();
}

constexpr Arity kParts = {1, Arity::kAny};
constexpr TypeSet kInt4 = {DataType::kInt4};
constexpr TypeSet kUint32 = {DataType::kUint32};

constexpr OperatorRow kRows[] = {
    {"CONCATENATION",
     OpKind::kConcat,
     Rule::kConcat,
     kParts,
     1,
     ImportConcat,
     {.types = kCommonTypes | kUint32 | kInt4}},
    {"PACK",
     OpKind::kStack,
     Rule::kStack,
     kParts,
     1,
     ImportPack,
     {.types = kBasicOrInt16Types | kUint32}},
    {"UNPACK",
     OpKind::kUnstack,
     Rule::kSplit,
     1,
     kParts,
     ImportUnpack,
     {.types = kCommonTypes - TypeSet{DataType::kInt64}}},
    {"SPLIT",
     OpKind::kSplit,
     Rule::kSplit,
     2,
     kParts,
     ImportSplit,
     {.types = kBasicOrInt16Types}},
    {"SPLIT_V",
     OpKind::kSplit,
     Rule::kSplit,
     3,
     kParts,
     ImportSplitV,
     {.types = kBasicOrInt16Types}},
    {"SLICE",
     OpKind::kSlice,
     Rule::kSlice,
     3,
     1,
     nullptr,
     {.types = kWordOrStringTypes | kInt4}},
    {"STRIDED_SLICE",
     OpKind::kStridedSlice,
     Rule::kStridedSlice,
     4,
     1,
     ImportStridedSlice,
     {.types = kWordOrStringTypes}},
    {"DYNAMIC_UPDATE_SLICE",
     OpKind::kUpdateSlice,
     Rule::kUpdateSlice,
     3,
     1,
     nullptr,
     {.types = kWholeByteTypes | kInt4, .max_rank = 8}},
};

}  // namespace

std::span<const OperatorRow> SlicingRows() { return kRows; }

}  // namespace assay::tflite
