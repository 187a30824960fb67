#include "validator/ir/attributes/reduction.h"

#include <string_view>

#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

using enum Reduction;

constexpr int kAxes = 1;

// ONNX Runtime takes any other value of these operators' flags for 0.
bool IsOne(NodeReader& reader, std::string_view name, int64_t otherwise = 0) {
  return reader.WideInt(name, otherwise) == 1;
}

template <Reduction kReduction>
absl::Status Reduce(NodeReader& reader, Node& node) {
  if (!reader.has_input(kAxes)) {
    node.inputs = {node.inputs[0],
                   reader.IntsAsOperand("axes", reader.WideInts("axes"))};
  }
  node.attributes =
      ReduceAttributes{.reduction = kReduction,
                       .keep_dims = IsOne(reader, "keepdims", 1),
                       .all_by_default = !IsOne(reader, "noop_with_empty_axes"),
                       .strict_axes = reader.version() >= 11,
                       .precise = true};
  return absl::OkStatus();
}

void AppendAxis(NodeReader& reader, Node& node) {
  node.inputs.push_back(reader.IntAsOperand("axis", reader.WideInt("axis")));
}

template <Reduction kReduction>
absl::Status ArgReduce(NodeReader& reader, Node& node) {
  AppendAxis(reader, node);
  node.attributes =
      ArgReduceAttributes{.reduction = kReduction,
                          .int64_indices = true,
                          .keep_dims = IsOne(reader, "keepdims", 1),
                          .last = reader.Flag("select_last_index")};
  return absl::OkStatus();
}

template <Reduction kReduction>
absl::Status Cumulative(NodeReader& reader, Node& node) {
  node.limits = {.input = kAxes, .max_rank = 1};
  node.attributes = CumSumAttributes{.reduction = kReduction,
                                     .exclusive = IsOne(reader, "exclusive"),
                                     .reverse = IsOne(reader, "reverse")};
  return absl::OkStatus();
}

absl::Status LogCumSumExp(NodeReader& reader, Node& node) {
  AppendAxis(reader, node);
  node.attributes = CumSumAttributes{.reduction = kLogSumExp};
  return absl::OkStatus();
}

template <Reduction kReduction>
constexpr OperatorRow ReduceRow(const char* name) {
  return {name, OpKind::kReduce, Rule::kReduce, Reduce<kReduction>};
}

constexpr OperatorRow kRows[] = {
    ReduceRow<kMean>("ReduceMean"),
    ReduceRow<kSum>("ReduceSum"),
    ReduceRow<kProd>("ReduceProd"),
    ReduceRow<kMax>("ReduceMax"),
    ReduceRow<kMin>("ReduceMin"),
    ReduceRow<kL1>("ReduceL1"),
    ReduceRow<kL2>("ReduceL2"),
    ReduceRow<kSumSquare>("ReduceSumSquare"),
    ReduceRow<kLogSum>("ReduceLogSum"),
    ReduceRow<kLogSumExp>("ReduceLogSumExp"),
    {"ArgMax", OpKind::kArgReduce, Rule::kArgMinMax, ArgReduce<kMax>},
    {"ArgMin", OpKind::kArgReduce, Rule::kArgMinMax, ArgReduce<kMin>},
    {"CumSum", OpKind::kCumSum, Rule::kCumsum, Cumulative<kSum>},
    {"CumProd", OpKind::kCumSum, Rule::kCumsum, Cumulative<kProd>},
    {"LogCumSumExp", OpKind::kCumSum, Rule::kCumsum, LogCumSumExp},
};

}  // namespace

std::span<const OperatorRow> ReductionRows() { return kRows; }

}  // namespace assay::onnx
