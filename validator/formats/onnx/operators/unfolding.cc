#include "validator/ir/attributes/unfolding.h"

#include <utility>

#include "validator/formats/onnx/operators/families.h"
#include "validator/formats/onnx/operators/window_attributes.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay::onnx {
namespace {

absl::Status ImportDeformConv(NodeReader& reader, Node& node) {
  DeformableConvAttributes attributes;
  ASSIGN_OR_RETURN(attributes.convolution, ReadConvAttributes(reader, node));
  ASSIGN_OR_RETURN(attributes.offset_groups,
                   ReadGroups(reader, node, "offset_group"));
  node.attributes = std::move(attributes);
  // The file has the offsets before the bias.
  node.inputs.resize(kDeformMask + 1, kNoTensor);
  std::swap(node.inputs[kLayerBias], node.inputs[kDeformOffsets]);
  return absl::OkStatus();
}

absl::Status ImportMaxUnpool(NodeReader& reader, Node& node) {
  MaxUnpoolAttributes attributes;
  ASSIGN_OR_RETURN(attributes.extents, ReadWindowExtents(reader));
  ASSIGN_OR_RETURN(attributes.window, ReadWindow(reader));
  if (attributes.extents.size() == 3) node.rule = Rule::kPool3d;
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

absl::Status ImportCol2Im(NodeReader& reader, Node& node) {
  ColumnsToImageAttributes attributes;
  ASSIGN_OR_RETURN(attributes.window, ReadWindow(reader));
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"DeformConv", OpKind::kDeformableConv, Rule::kConv2d, ImportDeformConv},
    {"MaxUnpool", OpKind::kMaxUnpool, Rule::kPool2d, ImportMaxUnpool},
    {"Col2Im", OpKind::kColumnsToImage, Rule::kCol2im, ImportCol2Im},
};

}  // namespace

std::span<const OperatorRow> UnfoldingRows() { return kRows; }

}  // namespace assay::onnx
