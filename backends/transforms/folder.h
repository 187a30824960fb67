#ifndef ASSAY_BACKENDS_TRANSFORMS_FOLDER_H_
#define ASSAY_BACKENDS_TRANSFORMS_FOLDER_H_

#include <cstdint>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "backends/backend.h"
#include "backends/runtime/constants.h"
#include "validator/ops/op_context.h"

namespace assay::transforms {

// Whether the elements of a tensor can be read now.
bool HasData(const Tensor& tensor);

// Whether a node that has passed its check runs without fault on any data.
bool NeverFailsOnData(const NodeView& node);

// Zeroed memory for a constant, which lasts as long as `graph`.
std::span<std::byte> AllocateConstant(Graph& graph, int64_t bytes);

// Turns the results of nodes that read only constants into constants. It
// computes small ones at once, and leaves large ones to ConstantStore, so it
// reads no weights.
class Folder {
 public:
  Folder(Graph& graph, const Backend& reference, const Limits& limits);

  // `checked` is a node of that subgraph which has just passed its check.
  // Returns false if the node must stay.
  bool Fold(int32_t subgraph, OpContext& checked);

  // Whether that many more elements of constants may be read or made. Operators
  // can share constants, so the size of the file does not bound this work.
  bool Spend(int64_t elements);

  DeferredNodes TakeDeferred() && { return std::move(deferred_); }

 private:
  bool Compute(Subgraph& subgraph, OpContext& checked);
  bool Defer(int32_t subgraph, OpContext& checked);

  Graph& graph_;
  const Backend& reference_;
  const Limits& limits_;
  // For Spend(), and for deferred results.
  int64_t elements_left_;
  int64_t bytes_left_;
  DeferredNodes deferred_;
  // How many deferred nodes lead up to a subgraph's tensor.
  absl::flat_hash_map<std::pair<int32_t, TensorId>, int> depths_;
};

}  // namespace assay::transforms

#endif  // ASSAY_BACKENDS_TRANSFORMS_FOLDER_H_
