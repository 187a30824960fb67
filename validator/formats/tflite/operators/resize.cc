#include "validator/ir/attributes/resize.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

template <typename Table, fb::Options kTag, Interpolation kInterpolation>
absl::Status ImportResize(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const Table* options, reader.Options<Table>(kTag));
  node.attributes = ResizeAttributes{.interpolation = kInterpolation,
                                     .align_corners = options->align_corners(),
                                     .half_pixel = options->half_pixel()};
  return absl::OkStatus();
}

constexpr OperandLimits kInt32Size = {.input = 1, .types = {DataType::kInt32}};

constexpr OperatorRow kRows[] = {
    {"RESIZE_BILINEAR", OpKind::kResize, Rule::kResize, 2, 1,
     ImportResize<fb::ResizeBilinear, fb::Options::ResizeBilinear,
                  Interpolation::kLinear>,
     kInt32Size},
    {"RESIZE_NEAREST_NEIGHBOR", OpKind::kResize, Rule::kResize, 2, 1,
     ImportResize<fb::ResizeNearest, fb::Options::ResizeNearest,
                  Interpolation::kNearest>,
     kInt32Size},
};

}  // namespace

std::span<const OperatorRow> ResizeRows() { return kRows; }

}  // namespace assay::tflite
