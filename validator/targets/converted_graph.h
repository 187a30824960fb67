#ifndef ASSAY_VALIDATOR_TARGETS_CONVERTED_GRAPH_H_
#define ASSAY_VALIDATOR_TARGETS_CONVERTED_GRAPH_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "validator/ir/node_view.h"
#include "validator/report/findings.h"

namespace assay {

// The part of a graph that reaches NNAPI or Arm NN. That is all of a TFLite
// graph. On the way from ONNX, a converter folds what depends only on constants
// and shapes, and narrows int64 constants to int32.
class ConvertedGraph {
 public:
  // `graph` outlives this.
  explicit ConvertedGraph(const Graph& graph);

  // Whether the target gets this input of the operator `at` as a constant.
  bool IsConstant(const Location& at, int input) const;

  // As in walk.h.
  void ForEachOperator(
      absl::FunctionRef<void(const NodeView&, const Location&)> visit) const;
  void ForEachOperand(
      absl::FunctionRef<void(const Tensor&, const Location&)> visit) const;

 private:
  enum class Fate : uint8_t { kComputed, kConstant, kGone };

  static std::vector<Fate> Fold(const Subgraph& subgraph);

  const Graph& graph_;
  // For each tensor of each subgraph. Empty for TFLite.
  std::vector<std::vector<Fate>> fates_;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_CONVERTED_GRAPH_H_
