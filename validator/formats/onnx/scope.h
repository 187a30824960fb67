#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_SCOPE_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_SCOPE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "validator/formats/onnx/attributes.h"
#include "validator/formats/onnx/messages.h"
#include "validator/formats/onnx/model_context.h"
#include "validator/ir/graph.h"

namespace assay::onnx {

// A function that is being written out.
struct Call {
  const FunctionMessage& function;
  AttributeBindings attributes;
  // The file's operator that its nodes stand for, in their subgraph.
  int32_t index;
};

// The names of one graph, or of one call of a function, and the tensors that
// they stand for.
class Scope {
 public:
  // A tensor of the outer scope that this one reads.
  struct Capture {
    TensorId outer;
    TensorId inner;
  };

  // For a graph, which gets a new subgraph. `outer` is null for the main one.
  Scope(ModelContext& model, const GraphMessage& graph, Scope* outer);
  // For a call, which shares the caller's subgraph and none of its names.
  Scope(Scope& caller, const Call& call);

  ModelContext& model() const { return model_; }
  int32_t index() const { return index_; }
  Subgraph& subgraph() const { return model_.subgraphs()[index_]; }
  Tensor& tensor(TensorId id) const { return subgraph().tensors[id]; }
  // The function that the nodes are in, however deep in its nested graphs. Or
  // null.
  const Call* call() const { return call_; }
  // The nodes are directly in that function.
  bool is_call() const { return is_call_; }
  // How many graphs are around it.
  int64_t depth() const { return depth_; }
  const std::vector<Capture>& captures() const { return captures_; }

  // Of the node that is being imported.
  Location Here(TensorId tensor = kNoTensor) const {
    return {index_, static_cast<int32_t>(subgraph().nodes.size()), tensor};
  }

  TensorId Add(Tensor tensor, std::string_view name = {});
  // For an input or an initializer, which may hide a name of the outer scope.
  // Returns false if this scope has the name already.
  bool Bind(std::string_view name, TensorId id) {
    return names_.emplace(name, id).second;
  }
  // For a node's output.
  absl::Status Define(std::string_view name, TensorId id);

  // kNoTensor for a function's input that the call leaves out.
  std::optional<TensorId> FindOwn(std::string_view name) const;
  // A name of the outer scope becomes a capture, or a copy if it is a constant.
  std::optional<TensorId> Find(std::string_view name);
  // For a name that is not defined: makes it a faulty tensor, and says why,
  // unless an earlier finding does. `reader` is a clause, such as "it reads".
  absl::Status Missing(std::string_view name, const std::string& reader,
                       TensorId& id);

  // What the file says of a node's output, or null.
  const ValueInfo* Declaration(std::string_view name) const;
  // Returns false if a fault has been put down to the tensor's type before.
  bool BlameType(TensorId id) { return mistyped_.insert(id).second; }

 private:
  bool Sees(std::string_view name) const;
  bool IsWritten(std::string_view name);

  ModelContext& model_;
  const std::vector<NodeMessage>& nodes_;
  Scope* outer_ = nullptr;
  const Call* call_ = nullptr;
  bool is_call_ = false;
  int32_t index_;
  int64_t depth_;
  absl::flat_hash_map<std::string_view, TensorId> names_;
  // Captures, and stand-ins for names that are missing.
  absl::flat_hash_map<std::string_view, TensorId> borrowed_;
  absl::flat_hash_map<std::string_view, const ValueInfo*> declarations_;
  // The outputs of all nodes, once a fault has needed them.
  absl::flat_hash_set<std::string_view> written_;
  absl::flat_hash_set<TensorId> mistyped_;
  std::vector<Capture> captures_;
  // Outputs that were given a name that was taken, and so not the one they
  // need.
  int misnamed_ = 0;
};

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_SCOPE_H_
