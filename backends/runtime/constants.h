#ifndef ASSAY_BACKENDS_RUNTIME_CONSTANTS_H_
#define ASSAY_BACKENDS_RUNTIME_CONSTANTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "backends/backend.h"
#include "backends/runtime/memory.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"

namespace assay {

// For each subgraph, in an order of execution, the nodes that compute the
// constants which have no data yet. Each has one output, and cannot fail.
using DeferredNodes = std::vector<std::vector<Node>>;

int64_t DenseBytesOfSparseConstants(const Graph& graph);

// Runs a node that needs nothing but its operands, outside any request.
absl::Status RunAhead(const NodeView& node, std::span<const TensorView> inputs,
                      std::span<const TensorView> outputs,
                      const Backend& reference, const Limits& limits);

// Makes the constants of one subgraph what kernels expect: computed, dense,
// aligned, with bools of 0 or 1. It does so as late as it can, and frees what
// only led to other constants or to packed weights, so copies do not pile up.
class ConstantStore {
 public:
  // The copies that tensors with one buffer share, across subgraphs.
  using Copies = std::map<std::tuple<const std::byte*, size_t, bool>,
                          std::weak_ptr<HostBuffer>>;

  ConstantStore(Graph& graph, int32_t subgraph, std::span<const Node> deferred,
                const Backend& reference, const Limits& limits,
                MemoryBudget& budget, Copies& copies);

  // Does nothing for a tensor that is no constant, or for kNoTensor.
  absl::Status Provide(TensorId id);
  // One operand that was provided will never read its data again.
  void Release(TensorId id);
  // Provides the subgraph's outputs, and gives the graph what is still held.
  absl::Status Finish();

 private:
  struct State {
    const Node* deferred = nullptr;
    int32_t readers = 0;
    bool provided = false;
    std::shared_ptr<HostBuffer> buffer;
  };

  void CountReaders(std::span<const TensorId> ids);
  absl::StatusOr<std::span<std::byte>> Allocate(TensorId id, int64_t bytes);
  absl::Status Normalize(TensorId id);
  absl::Status Compute(const Node& node);

  Graph& graph_;
  Subgraph& subgraph_;
  const Backend& reference_;
  const Limits& limits_;
  MemoryBudget& budget_;
  Copies& copies_;
  std::vector<State> states_;
};

// Any byte but 0 becomes 1.
void NormalizeBools(std::span<std::byte> bools);

// With the data of a constant.
TensorView ViewOf(const Tensor& tensor, Extents dims);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_CONSTANTS_H_
