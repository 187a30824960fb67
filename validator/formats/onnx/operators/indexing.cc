#include "validator/ir/attributes/indexing.h"

#include <cstdint>
#include <optional>

#include "validator/formats/onnx/operators/families.h"
#include "validator/ir/attributes/scatter.h"

namespace assay::onnx {
namespace {

std::optional<int> OptionalAxis(NodeReader& reader) {
  if (!reader.Has("axis")) return std::nullopt;
  return reader.Int("axis");
}

absl::Status ImportGather(NodeReader& reader, Node& node) {
  node.attributes =
      GatherAttributes{.axis = reader.Int("axis"), .negative_indices = true};
  return absl::OkStatus();
}

absl::Status ImportGatherNd(NodeReader& reader, Node& node) {
  const int batch_axes = reader.Int("batch_dims");
  if (batch_axes < 0) {
    return Fault(Rule::kGatherNd,
                 "attribute \"batch_dims\" is %d but must be at least 0",
                 batch_axes);
  }
  node.attributes =
      GatherNdAttributes{.batch_axes = batch_axes, .negative_indices = true};
  return absl::OkStatus();
}

absl::Status ImportScatter(NodeReader& reader, Node& node) {
  // In the order of ScatterReduction.
  const auto reduction = static_cast<ScatterReduction>(
      reader.Choice("reduction", {"none", "add", "mul", "max", "min", "mean"}));
  if (reduction == ScatterReduction::kMean && reader.version() < 29) {
    return reader.Fail(
        "attribute \"reduction\" may be \"mean\" only from opset 29 on");
  }
  node.attributes = ScatterAttributes{reader.Int("axis"), reduction};
  return absl::OkStatus();
}

absl::Status ImportTensorScatter(NodeReader& reader, Node& node) {
  node.attributes = CacheAttributes{
      .axis = reader.Int("axis", -2),
      .circular = reader.Choice("mode", {"linear", "circular"}) == 1};
  return absl::OkStatus();
}

absl::Status ImportTopK(NodeReader& reader, Node& node) {
  if (reader.Has("k")) {
    const int64_t k = reader.WideInt("k");
    if (k < 1)
      return Fault(Rule::kTopK, "attribute \"k\" is %d but must be at least 1",
                   k);
    node.inputs.push_back(reader.IntsAsOperand("k", {&k, 1}));
  }
  // Unsorted results may come in any order, so also in the sorted one.
  reader.Ignore("sorted");
  node.attributes = TopKAttributes{.axis = reader.Int("axis", -1),
                                   .smallest = !reader.Flag("largest", true)};
  return absl::OkStatus();
}

absl::Status ImportNonZero(NodeReader& /*reader*/, Node& node) {
  node.attributes = NonZeroAttributes{.row_per_axis = true};
  return absl::OkStatus();
}

absl::Status ImportUnique(NodeReader& reader, Node& node) {
  node.attributes = UniqueAttributes{.axis = OptionalAxis(reader),
                                     .sorted = reader.Flag("sorted", true),
                                     .with_appearances = true};
  return absl::OkStatus();
}

absl::Status ImportCompress(NodeReader& reader, Node& node) {
  node.attributes = CompressAttributes{OptionalAxis(reader)};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"Gather", OpKind::kGather, Rule::kGather, ImportGather},
    {"GatherElements", OpKind::kGatherElements, Rule::kGather, ImportScatter},
    {"GatherND", OpKind::kGatherNd, Rule::kGatherNd, ImportGatherNd},
    {"Scatter", OpKind::kScatterElements, Rule::kScatter, ImportScatter},
    {"ScatterElements", OpKind::kScatterElements, Rule::kScatter,
     ImportScatter},
    {"ScatterND", OpKind::kUpdateNd, Rule::kScatterNd, ImportScatter},
    {"TensorScatter", OpKind::kUpdateCache, Rule::kUpdateSlice,
     ImportTensorScatter},
    {"TopK", OpKind::kTopK, Rule::kTopK, ImportTopK},
    {"NonZero", OpKind::kNonZero, Rule::kWhere, ImportNonZero},
    {"Unique", OpKind::kUnique, Rule::kUnique, ImportUnique},
    {"Compress", OpKind::kCompress, Rule::kWhere, ImportCompress},
};

}  // namespace

std::span<const OperatorRow> IndexingRows() { return kRows; }

}  // namespace assay::onnx
