#include "validator/ir/attributes/convolution.h"

#include <utility>

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"
#include "validator/formats/tflite/operators/layer_options.h"

namespace assay::tflite {
namespace {

template <typename Options>
absl::Status SetAttributes(const Options& options, FilterLayout layout,
                           std::vector<WindowAxis> axes, Node& node) {
  ConvAttributes attributes = {.filter_layout = layout};
  ASSIGN_OR_RETURN(attributes.window,
                   ReadWindow(options.padding(), std::move(axes)));
  ASSIGN_OR_RETURN(attributes.activation,
                   OperatorReader::ClampActivation(options.activation()));
  if constexpr (requires { options.bias_type(); }) {
    ASSIGN_OR_RETURN(attributes.sum_type, ReadSumType(options.bias_type()));
  } else if (layout == FilterLayout::kDepthwise) {
    attributes.sum_type = DataType::kInt64;
  }
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

template <typename Options>
std::vector<WindowAxis> HeightAndWidth(const Options& options) {
  return {{options.stride_h(), options.dilation_h()},
          {options.stride_w(), options.dilation_w()}};
}

// The file's order is (output shape, filter, input, bias?).
void ReorderTransposedInputs(Node& node) {
  node.inputs.resize(4, kNoTensor);
  node.inputs = {node.inputs[2], node.inputs[1], node.inputs[3],
                 node.inputs[0]};
}

absl::Status ImportConv2d(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Conv2d>(fb::Options::Conv2d));
  return SetAttributes(*options, FilterLayout::kOutputFirst,
                       HeightAndWidth(*options), node);
}

// LiteRT takes the depth multiplier from the shapes, and so does Assay.
absl::Status ImportDepthwise(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Depthwise>(fb::Options::Depthwise));
  return SetAttributes(*options, FilterLayout::kDepthwise,
                       HeightAndWidth(*options), node);
}

absl::Status ImportTransposeConv(OperatorReader& reader, Node& node) {
  ReorderTransposedInputs(node);
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::TransposeConv>(
                                            fb::Options::TransposeConv));
  return SetAttributes(*options, FilterLayout::kOutputFirst,
                       {{options->stride_h()}, {options->stride_w()}}, node);
}

absl::Status ImportConv3d(OperatorReader& reader, Node& node) {
  const bool transposed = node.kind == OpKind::kTransposeConv;
  if (transposed) ReorderTransposedInputs(node);
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Conv3d>(fb::Options::Conv3d));
  std::vector<WindowAxis> axes = HeightAndWidth(*options);
  axes.insert(axes.begin(), {options->stride_d(), options->dilation_d()});
  return SetAttributes(*options,
                       transposed ? FilterLayout::kSpatialOutputInput
                                  : FilterLayout::kSpatialInputOutput,
                       std::move(axes), node);
}

constexpr OperatorRow kRows[] = {
    {"CONV_2D", OpKind::kConv, Rule::kConv2d, 3, 1, ImportConv2d},
    {"DEPTHWISE_CONV_2D", OpKind::kConv, Rule::kDepthwise, Arity(2, 3), 1,
     ImportDepthwise},
    {"CONV_3D", OpKind::kConv, Rule::kConv3d, Arity(2, 3), 1, ImportConv3d,
     OperandLimits(), Slots({2})},
    {"TRANSPOSE_CONV", OpKind::kTransposeConv, Rule::kTransposeConv,
     Arity(3, 4), 1, ImportTransposeConv, OperandLimits(), Slots({3})},
    {"CONV_3D_TRANSPOSE", OpKind::kTransposeConv, Rule::kTransposeConv,
     Arity(3, 4), 1, ImportConv3d, OperandLimits(), Slots({3})},
};

}  // namespace

std::span<const OperatorRow> ConvolutionRows() { return kRows; }

}  // namespace assay::tflite
