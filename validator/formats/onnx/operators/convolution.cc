#include <utility>

#include "validator/formats/onnx/operators/families.h"
#include "validator/formats/onnx/operators/window_attributes.h"

namespace assay::onnx {
namespace {

// `filter` is of unknown rank unless it is a constant.
Rule RuleFor(const ConvAttributes& attributes, const Shape& filter) {
  if (attributes.window.axes.size() == 3 || filter.rank() == 5)
    return Rule::kConv3d;
  const bool depthwise =
      attributes.groups > 1 && filter.rank() > 1 && filter[1].is(1);
  return depthwise ? Rule::kDepthwise : Rule::kConv2d;
}

absl::Status ImportConv(NodeReader& reader, Node& node) {
  ASSIGN_OR_RETURN(ConvAttributes attributes, ReadConvAttributes(reader, node));
  node.rule = RuleFor(attributes, reader.tensor(node.inputs[1]).shape);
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
