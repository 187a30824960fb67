#include "validator/ir/attributes/movement.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/copied_types.h"
#include "validator/formats/tflite/operators/default_attributes.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

absl::Status ImportPad(OperatorReader& /*reader*/, Node& node) {
  node.attributes = PadAttributes{PadMode::kConstant};
  return absl::OkStatus();
}

absl::Status ImportMirrorPad(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::MirrorPad>(fb::Options::MirrorPad));
  ASSIGN_OR_RETURN(const int mode,
                   OperatorReader::Enum("mode", options->mode(), 2));
  if (!reader.has_options()) {
    return Fault(Rule::kTfliteOptions,
                 "the options are absent, but this operator needs their mode");
  }
  node.attributes =
      PadAttributes{mode == 0 ? PadMode::kReflect : PadMode::kSymmetric};
  return absl::OkStatus();
}

absl::Status ImportReverseSequence(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::ReverseSequence>(
                                            fb::Options::ReverseSequence));
  node.attributes = ReverseSequenceAttributes{options->sequence_axis(),
                                              options->batch_axis()};
  return absl::OkStatus();
}

absl::Status ImportBlock(OperatorReader& reader, Node& node) {
  const fb::Options tag = node.kind == OpKind::kSpaceToDepth
                              ? fb::Options::SpaceToDepth
                              : fb::Options::DepthToSpace;
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::Block>(tag));
  node.attributes = BlockAttributes{options->size()};
  return absl::OkStatus();
}

constexpr OperandLimits kPadLimits = {.types = kCommonTypes, .max_rank = 5};
constexpr OperandLimits kBatchLimits = {.types = kWordTypes, .max_rank = 4};
// LiteRT copies any other type as if it were 4 bytes wide.
constexpr OperandLimits kDiagonalLimits = {.types = kBasicOrInt16Types |
                                                    TypeSet{DataType::kUint32}};

constexpr OperatorRow kRows[] = {
    {"TRANSPOSE",
     OpKind::kTranspose,
     Rule::kTranspose,
     2,
     1,
     nullptr,
     {.types = kWordTypes | TypeSet{DataType::kInt4, DataType::kUint4},
      .max_rank = 8}},
    {"REVERSE_V2",
     OpKind::kReverse,
     Rule::kReverse,
     2,
     1,
     nullptr,
     {.types = kCommonTypes, .max_rank = 8}},
    {"REVERSE_SEQUENCE",
     OpKind::kReverseSequence,
     Rule::kReverse,
     2,
     1,
     ImportReverseSequence,
     {.types = kBasicOrInt16Types - TypeSet{DataType::kInt8}}},
    {"TILE",
     OpKind::kTile,
     Rule::kTile,
     2,
     1,
     nullptr,
     {.types = kWordOrStringTypes}},
    {"BROADCAST_TO",
     OpKind::kBroadcastTo,
     Rule::kBroadcastTo,
     2,
     1,
     WithDefault<BroadcastAttributes>,
     {.types = kWholeByteTypes | kPackedTypes}},
    {"PAD",
     OpKind::kPad,
     Rule::kPad,
     {2, 3},
     1,
     ImportPad,
     kPadLimits,
     Slots({2})},
    {"PADV2",
     OpKind::kPad,
     Rule::kPad,
     {2, 3},
     1,
     ImportPad,
     kPadLimits,
     Slots({2})},
    {"MIRROR_PAD",
     OpKind::kPad,
     Rule::kPad,
     2,
     1,
     ImportMirrorPad,
     {.types = kWordTypes}},
    {"DILATE",
     OpKind::kDilate,
     Rule::kDilate,
     3,
     1,
     nullptr,
     {.types = kWholeByteTypes}},
    {"SPACE_TO_BATCH_ND", OpKind::kSpaceToBatch, Rule::kSpaceBatch, 3, 1,
     nullptr, kBatchLimits},
    {"BATCH_TO_SPACE_ND", OpKind::kBatchToSpace, Rule::kSpaceBatch, 3, 1,
     nullptr, kBatchLimits},
    {"SPACE_TO_DEPTH",
     OpKind::kSpaceToDepth,
     Rule::kSpaceDepth,
     1,
     1,
     ImportBlock,
     {.types = kBasicTypes}},
    {"DEPTH_TO_SPACE",
     OpKind::kDepthToSpace,
     Rule::kSpaceDepth,
     1,
     1,
     ImportBlock,
     {.types = kBasicTypes}},
    {"MATRIX_DIAG", OpKind::kMatrixDiag, Rule::kMatrixDiag, 1, 1, nullptr,
     kDiagonalLimits},
    {"MATRIX_SET_DIAG", OpKind::kMatrixSetDiag, Rule::kMatrixDiag, 2, 1,
     nullptr, kDiagonalLimits},
};

}  // namespace

std::span<const OperatorRow> MovementRows() { return kRows; }

}  // namespace assay::tflite
