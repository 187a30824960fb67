#include "validator/targets/converted_graph.h"

#include <algorithm>

#include "validator/targets/walk.h"

namespace assay {
namespace {

bool ReadsOnlyShapes(OpKind kind) {
  return kind == OpKind::kShape || kind == OpKind::kSize;
}

bool MayFold(const Node& node) {
  return node.kind != OpKind::kOpaque && node.kind != OpKind::kNoise &&
         node.kind != OpKind::kRandom && node.kind != OpKind::kMultinomial;
}

}  // namespace

ConvertedGraph::ConvertedGraph(const Graph& graph) : graph_(graph) {
  if (graph.format != kOnnxFormat) return;
  fates_.resize(graph.subgraphs.size());
  ForEachSubgraph(graph, [&](const Subgraph& subgraph, const Location& at) {
    fates_[at.subgraph] = Fold(subgraph);
  });
}

std::vector<ConvertedGraph::Fate> ConvertedGraph::Fold(
    const Subgraph& subgraph) {
  std::vector<Fate> fates;
  fates.reserve(subgraph.tensors.size());
  for (const Tensor& tensor : subgraph.tensors) {
    fates.push_back(tensor.is_constant() ? Fate::kGone : Fate::kComputed);
  }
  const auto is_known = [&](TensorId id) {
    return id == kNoTensor || fates[id] != Fate::kComputed;
  };
  const auto settle = [&](const std::vector<TensorId>& ids, Fate from,
                          Fate to) {
    for (const TensorId id : ids) {
      if (id != kNoTensor && fates[id] == from) fates[id] = to;
    }
  };
  for (const Node& node : subgraph.nodes) {
    if (ReadsOnlyShapes(node.kind) ||
        (MayFold(node) && std::ranges::all_of(node.inputs, is_known))) {
      settle(node.outputs, Fate::kComputed, Fate::kGone);
    } else {
      settle(node.inputs, Fate::kGone, Fate::kConstant);
    }
  }
  return fates;
}

bool ConvertedGraph::IsConstant(const Location& at, int input) const {
  const Subgraph& subgraph = graph_.subgraphs[at.subgraph];
  const TensorId id = subgraph.nodes[at.node].inputs[input];
  return fates_.empty() ? subgraph.tensors[id].is_constant()
                        : fates_[at.subgraph][id] != Fate::kComputed;
}

void ConvertedGraph::ForEachOperator(
    absl::FunctionRef<void(const NodeView&, const Location&)> visit) const {
  assay::ForEachOperator(graph_, [&](const NodeView& op, const Location& at) {
    const auto is_computed = [&](TensorId id) {
      return id != kNoTensor && fates_[at.subgraph][id] == Fate::kComputed;
    };
    // A function's body stands for its call.
    if (fates_.empty() ||
        (op.kind() != OpKind::kCall &&
         std::ranges::any_of(op.node().outputs, is_computed))) {
      visit(op, at);
    }
  });
}

void ConvertedGraph::ForEachOperand(
    absl::FunctionRef<void(const Tensor&, const Location&)> visit) const {
  assay::ForEachOperand(graph_, [&](const Tensor& tensor, const Location& at) {
    const Fate fate =
        fates_.empty() ? Fate::kComputed : fates_[at.subgraph][at.tensor];
    if (fate == Fate::kComputed ||
        (fate == Fate::kConstant && tensor.dtype != DataType::kInt64)) {
      visit(tensor, at);
    }
  });
}

}  // namespace assay
