#ifndef ASSAY_BACKENDS_RUNTIME_CONSTANTS_H_
#define ASSAY_BACKENDS_RUNTIME_CONSTANTS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "backends/backend.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"

namespace assay {

int64_t DenseBytesOfSparseConstants(const Graph& graph);

// Turns into constants, still without data, the results that only convert or
// rearrange weights, as far as the memory limit allows. Reads no weights.
void MarkFoldedConstants(Graph& graph, const Backend& reference,
                         const Limits& limits);

inline bool IsFolded(const Subgraph& subgraph, const Node& node) {
  return node.outputs.size() == 1 &&
         subgraph.tensors[node.outputs[0]].is_constant();
}

// Makes each constant what kernels expect: dense, aligned, with bools of 0
// or 1. Computes the folded ones on `reference`.
absl::Status PrepareConstants(Graph& graph, const Backend& reference,
                              const Limits& limits);

// Any byte but 0 becomes 1.
void NormalizeBools(std::span<std::byte> bools);

// With the data of a constant.
TensorView ViewOf(const Tensor& tensor, Extents dims);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_CONSTANTS_H_
