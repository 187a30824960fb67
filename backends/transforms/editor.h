#ifndef ASSAY_BACKENDS_TRANSFORMS_EDITOR_H_
#define ASSAY_BACKENDS_TRANSFORMS_EDITOR_H_

#include <any>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "backends/backend.h"
#include "backends/transforms/folder.h"
#include "validator/ops/op_context.h"

namespace assay::transforms {

// Rewrites one subgraph of a runnable model, node by node.
//
// A rewrite looks back from the node in hand through Producer(), may Add()
// helpers, and ends in Replace() or Forward(). It need not clean up: helpers
// that nothing reads are dropped, and so are the producers that it looked at,
// once nothing reads them. Each new node is checked, and is folded if it reads
// only constants. Adding a tensor invalidates references to tensors.
class Editor {
 public:
  Editor(Graph& graph, int32_t subgraph, Folder& folder,
         const BackendChain& backends, const Limits& limits);

  // Offers each node in turn to `rewrite`, which returns whether it has
  // replaced it. Nodes that use variables, or are marked as faulty, are left
  // alone.
  void Sweep(absl::FunctionRef<bool(Editor&, const Node&)> rewrite);

  // Reading.

  const Tensor& tensor(TensorId id) const { return subgraph_.tensors[id]; }
  Shape shape(TensorId id) const { return tensor(id).shape; }
  // 0 if it is unknown.
  int rank(TensorId id) const { return tensor(id).shape.rank(); }
  DataType type(TensorId id) const { return tensor(id).dtype; }
  NodeView View(const Node& node) const { return {graph_, subgraph_, node}; }
  bool IsUsed(TensorId id) const { return states_[id].uses > 0; }
  // Only one operand reads it, and it is no output of the subgraph.
  bool HasOneUse(TensorId id) const { return states_[id].uses == 1; }
  // The node that yields `id` and nothing else, or null.
  const Node* Producer(TensorId id);
  const Node* Producer(TensorId id, OpKind kind);
  // Null too unless HasOneUse(id).
  const Node* SoleProducer(TensorId id, OpKind kind);
  // The kDequantizeLinear that was folded into this constant, or null.
  const Node* FoldedDequantization(TensorId id) const;
  // What Check() has found of a small integer tensor. Null if nothing.
  const Dims* Elements(TensorId id) const;
  // The position in the chain of the backend that would run `node`. Past the
  // end if there is none.
  size_t Placement(const Node& node) const;

  // See Folder::Spend().
  bool Spend(int64_t elements) const { return folder_.Spend(elements); }

  // Writing.

  // A helper that takes its origin from the node in hand.
  Node Make(OpKind kind, std::vector<TensorId> inputs,
            std::any attributes = {}) const;
  // With the name, type and quantization of `like`.
  TensorId AddTensor(TensorId like, Shape shape);
  TensorId AddTensor(TensorId like, Shape shape, DataType type);
  TensorId AddConstant(DataType type, const Extents& dims, ByteSpan bytes);
  // Gives a tensor that AddTensor() has just made its scale.
  void SetQuantization(TensorId id, Quantization quantization);
  // Appends a helper that no request can fail, and returns its first output.
  // Without outputs it gets one like its first input.
  TensorId Add(Node helper);
  // The result of an earlier Add() under the same `key`, if it is still there.
  // Otherwise that of `add`.
  TensorId AddOnce(const std::string& key, absl::FunctionRef<TensorId()> add);
  // Appends `node` to do the work of the node in hand, whose outputs it takes
  // unless it has its own. Returns false, and does nothing, if it would not run
  // on one of the backends up to `worst_placement`.
  bool Replace(Node node, size_t worst_placement = SIZE_MAX);
  // Has `source` stand for the one output of the node in hand. Returns true.
  bool Forward(TensorId source);
  // Makes that output a constant of its own shape. Returns true.
  bool SetConstant(ByteSpan bytes);

  enum class Verdict : uint8_t { kFails, kPasses, kFolded };
  // Runs the check of `node` on what is known now, and folds it if it can.
  Verdict Check(const Node& node);
  // A tensor with the elements of a constant, which is not taken for one.
  TensorId Conceal(TensorId constant);
  // Replace() without a check.
  void Keep(Node node);

 private:
  struct TensorState {
    int32_t uses = 0;
    // In `nodes_`.
    int32_t producer = -1;
    // What Forward() has put in its place.
    TensorId stand_in = kNoTensor;
  };
  struct Entry {
    Node node;
    bool fixed = false;
    // The last rewrite that looked at it.
    int64_t seen = -1;
    bool dropped = false;
  };

  void Visit(Node node, absl::FunctionRef<bool(Editor&, const Node&)> rewrite);
  void CountUses(std::span<const TensorId> ids);
  void Append(Node node);
  bool IsUnused(const Entry& entry) const;
  bool NeverFails(const Node& node) const;
  // Takes one use from each of `ids`, and drops the nodes that this leaves
  // unused. Returns how many source operators those stood for.
  int32_t Release(std::vector<TensorId> ids);
  bool IsFixed(const Node& node) const;

  Graph& graph_;
  int32_t index_;
  Subgraph& subgraph_;
  Folder& folder_;
  const BackendChain& backends_;
  const Limits& limits_;
  std::vector<TensorState> states_;
  absl::flat_hash_map<TensorId, Dims> elements_;
  std::map<TensorId, Node> dequantizations_;

  // Of the sweep in progress.
  std::deque<Entry> nodes_;
  absl::flat_hash_map<std::string, TensorId> added_;
  const Node* in_hand_ = nullptr;
  Node* replacement_ = nullptr;
  int64_t rewrites_ = 0;
};

}  // namespace assay::transforms

#endif  // ASSAY_BACKENDS_TRANSFORMS_EDITOR_H_
