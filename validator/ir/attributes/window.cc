#include "validator/ir/attributes/window.h"

#include <algorithm>

#include "validator/ir/attributes/elementwise.h"

namespace assay {

std::vector<int64_t> OtherAxes(const std::vector<int64_t>& axes, int rank) {
  std::vector<int64_t> others;
  for (int axis = 0; axis < rank; ++axis) {
    if (std::ranges::find(axes, axis) == axes.end()) others.push_back(axis);
  }
  return others;
}

ReduceWindowAttributes::Axis ReduceWindowAttributes::axis(int index) const {
  const auto or_one = [&](const std::vector<int64_t>& list) {
    return list.empty() ? 1 : list[index];
  };
  return {.window = or_one(window),
          .stride = or_one(strides),
          .window_dilation = or_one(window_dilations),
          .input_dilation = or_one(input_dilations),
          .before = padding.empty() ? 0 : padding[2 * index],
          .after = padding.empty() ? 0 : padding[2 * index + 1]};
}

std::optional<Combiner> CombinerOf(const NodeView& node) {
  if (node.node().subgraphs.empty())
    return node.attrs<ReduceWindowAttributes>().combiner;
  const std::vector<Node>& body =
      node.graph().subgraphs[node.node().subgraphs[0]].nodes;
  if (body.empty()) return Combiner::kReplace;
  const auto* binary = std::any_cast<BinaryAttributes>(&body[0].attributes);
  if (body.size() > 1 || binary == nullptr ||
      binary->activation != Activation::kNone)
    return std::nullopt;
  switch (binary->function) {
    case BinaryFunction::kAdd:
      return Combiner::kAdd;
    case BinaryFunction::kMul:
      return Combiner::kMul;
    case BinaryFunction::kMinimum:
      return Combiner::kMinimum;
    case BinaryFunction::kMaximum:
      return Combiner::kMaximum;
    case BinaryFunction::kBitwiseAnd:
    case BinaryFunction::kLogicalAnd:
      return Combiner::kAll;
    case BinaryFunction::kLogicalOr:
      return Combiner::kAny;
    default:
      return std::nullopt;
  }
}

}  // namespace assay
