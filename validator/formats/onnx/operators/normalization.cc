#include "validator/ir/attributes/normalization.h"

#include <cstdint>
#include <vector>

#include "validator/formats/onnx/operators/families.h"
#include "validator/ir/attributes/standardization.h"

namespace assay::onnx {
namespace {

float Epsilon(NodeReader& reader) { return reader.Float("epsilon", 1e-5F); }

absl::Status ImportSoftmax(NodeReader& reader, Node& node) {
  const bool flatten = reader.version() < 13;
  node.attributes = SoftmaxAttributes{
      .axis = reader.Int("axis", flatten ? 1 : -1), .flatten = flatten};
  return absl::OkStatus();
}

absl::Status ImportLpNorm(NodeReader& reader, Node& node) {
  node.attributes = L2NormAttributes{.axis = reader.Int("axis", -1),
                                     .order = reader.Int("p", 2)};
  return absl::OkStatus();
}

absl::Status ImportLocalResponseNorm(NodeReader& reader, Node& node) {
  const int32_t size = reader.Int("size", 1);
  if (size < 1)
    return Fault(node.rule, "size is %d but must be at least 1", size);
  node.attributes = LocalResponseNormAttributes{
      .radius = (size - 1) / 2,
      .bias = reader.Float("bias", 1),
      .alpha = reader.Float("alpha", 1e-4F) / static_cast<float>(size),
      .beta = reader.Float("beta", 0.75F),
      .axis = 1,
      .even = size % 2 == 0};
  return absl::OkStatus();
}

bool HasStatisticsOutput(const NodeReader& reader, const Node& node) {
  for (int i = 1; i < std::ssize(node.outputs); ++i) {
    if (reader.has_output(i)) return true;
  }
  return false;
}

absl::Status ImportBatchNorm(NodeReader& reader, Node& node) {
  // Before opset 14, asking for statistics is what selects training.
  const bool has_statistics = HasStatisticsOutput(reader, node);
  const bool training = reader.version() < 14
                            ? has_statistics
                            : reader.WideInt("training_mode") == 1;
  if (has_statistics && !training) {
    return Fault(node.rule,
                 "it has %d outputs, but one unless training_mode is 1",
                 node.outputs.size());
  }
  if (training && node.outputs.size() < 3) {
    return Fault(node.rule,
                 "in training it yields the running mean and variance too, but "
                 "it has %d of those 3 outputs",
                 node.outputs.size());
  }
  node.attributes =
      BatchNormAttributes{.epsilon = Epsilon(reader),
                          .training = training,
                          .momentum = reader.Float("momentum", 0.9F),
                          .per_element = !reader.Flag("spatial", true)};
  return absl::OkStatus();
}

absl::Status ImportInstanceNorm(NodeReader& reader, Node& node) {
  node.attributes = GroupNormAttributes{.epsilon = Epsilon(reader)};
  return absl::OkStatus();
}

absl::Status ImportGroupNorm(NodeReader& reader, Node& node) {
  // Statistics are at least as precise as any stash_type asks.
  reader.Ignore("stash_type");
  const int32_t groups = reader.Int("num_groups", 1);
  if (groups < 1)
    return Fault(node.rule, "num_groups is %d but must be at least 1", groups);
  node.attributes = GroupNormAttributes{.epsilon = Epsilon(reader),
                                        .groups = groups,
                                        .scales_groups = reader.version() < 21};
  return absl::OkStatus();
}

absl::Status ImportLayerNorm(NodeReader& reader, Node& node) {
  reader.Ignore("stash_type");
  const DataType statistics =
      HasStatisticsOutput(reader, node)
          ? reader.Type("stash_type", DataType::kFloat32)
          : DataType::kFloat32;
  for (int i = 1; i < std::ssize(node.outputs); ++i)
    reader.SetOutputType(i, statistics);
  node.attributes =
      LayerNormAttributes{.epsilon = Epsilon(reader),
                          .axis = reader.Int("axis", -1),
                          .centered = reader.type() != "RMSNormalization"};
  return absl::OkStatus();
}

absl::Status ImportMeanVarianceNorm(NodeReader& reader, Node& node) {
  node.attributes = MeanVarianceNormAttributes{
      .epsilon = reader.Float("epsilon", 1e-9F),
      .axes = reader.Has("axes") ? reader.Ints("axes")
                                 : std::vector<int64_t>{0, 2, 3}};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"Softmax", OpKind::kSoftmax, Rule::kSoftmax, ImportSoftmax},
    {"LogSoftmax", OpKind::kLogSoftmax, Rule::kLogSoftmax, ImportSoftmax},
    {"Hardmax", OpKind::kHardmax, Rule::kSoftmax, ImportSoftmax},
    {"LpNormalization", OpKind::kL2Norm, Rule::kL2Norm, ImportLpNorm},
    {"LRN", OpKind::kLocalResponseNorm, Rule::kLrn, ImportLocalResponseNorm},
    {"BatchNormalization", OpKind::kBatchNorm, Rule::kBatchNorm,
     ImportBatchNorm},
    {"InstanceNormalization", OpKind::kGroupNorm, Rule::kInstanceNorm,
     ImportInstanceNorm},
    {"GroupNormalization", OpKind::kGroupNorm, Rule::kInstanceNorm,
     ImportGroupNorm},
    {"LayerNormalization", OpKind::kLayerNorm, Rule::kLayerNorm,
     ImportLayerNorm},
    {"RMSNormalization", OpKind::kLayerNorm, Rule::kLayerNorm, ImportLayerNorm},
    {"MeanVarianceNormalization", OpKind::kMeanVarianceNorm, Rule::kLayerNorm,
     ImportMeanVarianceNorm},
};

}  // namespace

std::span<const OperatorRow> NormalizationRows() { return kRows; }

}  // namespace assay::onnx
