#include "validator/ir/attributes/detection.h"

#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

absl::Status ImportSuppression(NodeReader& reader, Node& node) {
  const int32_t format = reader.Int("center_point_box");
  if (format != 0 && format != 1)
    return reader.Fail("center_point_box is %d but must be 0 or 1", format);
  node.attributes = ClassSuppressionAttributes{.centered = format == 1};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"NonMaxSuppression", OpKind::kClassSuppression, Rule::kNonMaxSuppression,
     ImportSuppression},
};

}  // namespace

std::span<const OperatorRow> DetectionRows() { return kRows; }

}  // namespace assay::onnx
