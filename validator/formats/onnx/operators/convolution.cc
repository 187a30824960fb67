#include <utility>

#include "validator/formats/onnx/operators/families.h"
#include "validator/formats/onnx/operators/window_attributes.h"

namespace assay::onnx {
namespace {

absl::Status ImportConv(NodeReader& reader, Node& node) {
  ASSIGN_OR_RETURN(ConvAttributes attributes, ReadConvAttributes(reader, node));
  node.rule = ConvRule(attributes, reader.tensor(node.inputs[1]).shape);
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

absl::Status ImportConvTranspose(NodeReader& reader, Node& node) {
  ASSIGN_OR_RETURN(ConvAttributes attributes, ReadConvAttributes(reader, node));
  attributes.filter_layout = FilterLayout::kInputOutputSpatial;
  attributes.output_extents = reader.Ints("output_shape");
  SlidingWindow& window = attributes.window;
  // The padding then follows from the shapes, and the pads are ignored.
  if (!attributes.output_extents.empty() && !window.same_padding) {
    window.same_padding = true;
    window.odd_padding_before = true;
  }
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"Conv", OpKind::kConv, Rule::kConv2d, ImportConv},
    {"ConvTranspose", OpKind::kTransposeConv, Rule::kTransposeConv,
     ImportConvTranspose},
};

}  // namespace

std::span<const OperatorRow> ConvolutionRows() { return kRows; }

}  // namespace assay::onnx
