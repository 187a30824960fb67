#ifndef ASSAY_VALIDATOR_IR_NODE_VIEW_H_
#define ASSAY_VALIDATOR_IR_NODE_VIEW_H_

#include <cstdint>
#include <vector>

#include "validator/ir/graph.h"

namespace assay {

// A node together with its tensors. Cheap to copy; the graph outlives it.
class NodeView {
 public:
  NodeView(const Graph& graph, const Subgraph& subgraph, const Node& node)
      : graph_(&graph), subgraph_(&subgraph), node_(&node) {}

  const Graph& graph() const { return *graph_; }
  const Subgraph& subgraph() const { return *subgraph_; }
  const Node& node() const { return *node_; }
  OpKind kind() const { return node_->kind; }
  bool typed_by_schema() const { return node_->typed_by_schema; }
  template <typename T>
  const T& attrs() const {
    return node_->attrs<T>();
  }

  int input_count() const { return static_cast<int>(node_->inputs.size()); }
  int output_count() const { return static_cast<int>(node_->outputs.size()); }
  bool has_input(int i) const {
    return i < input_count() && node_->inputs[i] != kNoTensor;
  }
  // Requires has_input(i).
  const Tensor& input(int i) const {
    return subgraph_->tensors[node_->inputs[i]];
  }
  const Tensor& output(int i = 0) const {
    return subgraph_->tensors[node_->outputs[i]];
  }

 private:
  const Graph* graph_;
  const Subgraph* subgraph_;
  const Node* node_;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_NODE_VIEW_H_
