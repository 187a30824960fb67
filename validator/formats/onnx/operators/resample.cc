#include "validator/ir/attributes/resample.h"

#include <vector>

#include "validator/formats/onnx/operators/families.h"
#include "validator/ir/attributes/sampling.h"

namespace assay::onnx {
namespace {

// Each list of choices is in the order of its enumeration.

ResampleAttributes::Filter ReadFilter(NodeReader& reader) {
  return static_cast<ResampleAttributes::Filter>(
      reader.Choice("mode", {"nearest", "linear", "cubic"}));
}

// Upsample, and Resize before opset 11.
absl::Status ImportScalesOnly(NodeReader& reader, Node& node) {
  const TensorId scales =
      reader.has_input(1)
          ? node.inputs[1]
          : reader.FloatsAsOperand("scales", reader.Floats("scales"));
  node.inputs = {node.inputs[0], kNoTensor, scales};
  node.attributes =
      ResampleAttributes{.filter = ReadFilter(reader),
                         .enlarges_only = reader.type() == "Upsample"};
  return absl::OkStatus();
}

absl::Status ImportResize(NodeReader& reader, Node& node) {
  if (reader.version() < 11) return ImportScalesOnly(reader, node);
  ResampleAttributes options = {
      .filter = ReadFilter(reader),
      // ONNX Runtime takes each of these in every opset.
      .mapping = static_cast<ResampleAttributes::Mapping>(
          reader.Choice("coordinate_transformation_mode",
                        {"half_pixel", "half_pixel_symmetric",
                         "pytorch_half_pixel", "tf_half_pixel_for_nn",
                         "align_corners", "asymmetric", "tf_crop_and_resize"})),
      .fit = static_cast<ResampleAttributes::Fit>(
          reader.Choice("keep_aspect_ratio_policy",
                        {"stretch", "not_larger", "not_smaller"})),
      .axes = reader.Ints("axes"),
      .antialias = reader.Flag("antialias"),
      .exclude_outside = reader.Flag("exclude_outside"),
      .cubic_slope = reader.Float("cubic_coeff_a", -0.75F),
      .outside_value = reader.Float("extrapolation_value")};
  if (options.filter == ResampleAttributes::kNearest) {
    options.rounding = static_cast<ResampleAttributes::Rounding>(reader.Choice(
        "nearest_mode",
        {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}));
  } else {
    reader.Ignore("nearest_mode");
  }
  node.attributes = options;
  return absl::OkStatus();
}

absl::Status ImportGridSample(NodeReader& reader, Node& node) {
  const bool planar = reader.version() < 20;
  if (planar) node.limits = {.input = 0, .max_rank = 4};
  node.attributes = GridAttributes{
      static_cast<GridAttributes::Filter>(
          planar ? reader.Choice("mode", {"bilinear", "nearest", "bicubic"})
                 : reader.Choice("mode", {"linear", "nearest", "cubic"})),
      static_cast<GridAttributes::Padding>(
          reader.Choice("padding_mode", {"zeros", "border", "reflection"})),
      reader.Flag("align_corners")};
  return absl::OkStatus();
}

absl::Status ImportAffineGrid(NodeReader& reader, Node& node) {
  node.attributes =
      GridAttributes{.align_corners = reader.Flag("align_corners")};
  return absl::OkStatus();
}

absl::Status ImportRoiAlign(NodeReader& reader, Node& node) {
  node.attributes = RoiAttributes{
      .height = reader.Int("output_height", 1),
      .width = reader.Int("output_width", 1),
      .scale = reader.Float("spatial_scale", 1),
      .samples = reader.Int("sampling_ratio"),
      .maximum = reader.Choice("mode", {"avg", "max"}) == 1,
      .half_pixel = reader.version() >= 16 &&
                    reader.Choice("coordinate_transformation_mode",
                                  {"half_pixel", "output_half_pixel"}) == 0};
  return absl::OkStatus();
}

absl::Status ImportRoiPool(NodeReader& reader, Node& node) {
  const std::vector<int64_t> bins = reader.Ints("pooled_shape");
  if (bins.size() != 2) {
    return Fault(
        node.rule,
        "pooled_shape has %d elements, but must be a height and a width",
        bins.size());
  }
  node.attributes =
      RoiAttributes{bins[0], bins[1], reader.Float("spatial_scale", 1)};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"Resize", OpKind::kResample, Rule::kResize, ImportResize},
    {"Upsample", OpKind::kResample, Rule::kResize, ImportScalesOnly},
    {"GridSample", OpKind::kGridSample, Rule::kGridSample, ImportGridSample},
    {"AffineGrid", OpKind::kAffineGrid, Rule::kGridSample, ImportAffineGrid},
    {"RoiAlign", OpKind::kRoiAlign, Rule::kRoiPool, ImportRoiAlign},
    {"MaxRoiPool", OpKind::kRoiPool, Rule::kRoiPool, ImportRoiPool},
};

}  // namespace

std::span<const OperatorRow> ResampleRows() { return kRows; }

}  // namespace assay::onnx
