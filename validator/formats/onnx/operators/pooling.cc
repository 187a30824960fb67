#include "validator/ir/attributes/pooling.h"

#include <utility>

#include "validator/formats/onnx/operators/families.h"
#include "validator/formats/onnx/operators/window_attributes.h"

namespace assay::onnx {
namespace {

// Before opset 19, ONNX Runtime also counts what overhangs the padding.
AverageOver ReadAverageOver(NodeReader& reader) {
  if (!reader.Flag("count_include_pad")) return AverageOver::kInput;
  return reader.version() < 19 ? AverageOver::kWholeWindow
                               : AverageOver::kPaddedInput;
}

absl::StatusOr<PoolAttributes> ReadFunction(NodeReader& reader,
                                            PoolFunction function) {
  const int32_t power = reader.Int("p", 2);
  if (power < 1)
    return Fault(Rule::kPool2d, "p is %d but must be at least 1", power);
  return PoolAttributes{.function = function,
                        .window = {.layout = Layout::kChannelsFirst},
                        .average_over = ReadAverageOver(reader),
                        .power = static_cast<double>(power),
                        .column_major_indices = reader.Flag("storage_order")};
}

template <PoolFunction kFunction>
absl::Status ImportGlobalPool(NodeReader& reader, Node& node) {
  ASSIGN_OR_RETURN(node.attributes, ReadFunction(reader, kFunction));
  return absl::OkStatus();
}

template <PoolFunction kFunction>
absl::Status ImportPool(NodeReader& reader, Node& node) {
  ASSIGN_OR_RETURN(PoolAttributes attributes, ReadFunction(reader, kFunction));
  ASSIGN_OR_RETURN(attributes.extents, ReadWindowExtents(reader));
  ASSIGN_OR_RETURN(attributes.window, ReadWindow(reader));
  attributes.window.fit = reader.Flag("ceil_mode") ? WindowFit::kLastOverhangs
                                                   : WindowFit::kOnlyOverhangs;
  if (attributes.extents.size() == 3) node.rule = Rule::kPool3d;
  node.attributes = std::move(attributes);
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"AveragePool", OpKind::kPool, Rule::kPool2d,
     ImportPool<PoolFunction::kAverage>},
    {"MaxPool", OpKind::kPool, Rule::kPool2d, ImportPool<PoolFunction::kMax>},
    {"LpPool", OpKind::kPool, Rule::kPool2d, ImportPool<PoolFunction::kNorm>},
    {"GlobalAveragePool", OpKind::kPool, Rule::kPool2d,
     ImportGlobalPool<PoolFunction::kAverage>},
    {"GlobalMaxPool", OpKind::kPool, Rule::kPool2d,
     ImportGlobalPool<PoolFunction::kMax>},
    {"GlobalLpPool", OpKind::kPool, Rule::kPool2d,
     ImportGlobalPool<PoolFunction::kNorm>},
};

}  // namespace

std::span<const OperatorRow> PoolingRows() { return kRows; }

}  // namespace assay::onnx
