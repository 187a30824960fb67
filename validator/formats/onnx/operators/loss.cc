#include "validator/ir/attributes/loss.h"

#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

absl::Status ImportLoss(NodeReader& reader, Node& node) {
  LossAttributes attributes = {
      .total = static_cast<LossAttributes::Total>(
          reader.Choice("reduction", {"mean", "sum", "none"})),
      .from_scores = reader.type() == "SoftmaxCrossEntropyLoss"};
  if (reader.Has("ignore_index"))
    attributes.ignored_label = reader.WideInt("ignore_index");
  node.attributes = attributes;
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"NegativeLogLikelihoodLoss", OpKind::kLoss, Rule::kLoss, ImportLoss},
    {"SoftmaxCrossEntropyLoss", OpKind::kLoss, Rule::kLoss, ImportLoss},
};

}  // namespace

std::span<const OperatorRow> LossRows() { return kRows; }

}  // namespace assay::onnx
