#ifndef ASSAY_BACKENDS_TRANSFORMS_TRANSPOSES_H_
#define ASSAY_BACKENDS_TRANSFORMS_TRANSPOSES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "backends/transforms/editor.h"

namespace assay::transforms {

// Axis i of a result is axis order[i] of its source.
using Order = std::vector<int64_t>;

Order Inverse(const Order& order);
// From an image of this rank with its channels first to one with them last.
Order ChannelsToLast(int rank);
Order LastTwoSwapped(int rank);

template <typename T>
std::vector<T> Permuted(const std::vector<T>& items, const Order& order) {
  std::vector<T> permuted;
  for (const int64_t axis : order) permuted.push_back(items[axis]);
  return permuted;
}

// The elements stay where they are, as only extents of 1 change places.
bool KeepsElements(const Shape& source, const Order& order);

struct Transposition {
  TensorId source;
  Order order;
};

// Of a kTranspose of unquantized elements whose order is known.
std::optional<Transposition> TranspositionOf(const Editor& editor,
                                             const Node& node);
// That of the producer of `id`.
std::optional<Transposition> TranspositionOf(Editor& editor, TensorId id);
// `id` in this order, in terms of what it was itself transposed from.
Transposition Composed(Editor& editor, TensorId id, const Order& order);

Node MakeTranspose(Editor& editor, const Transposition& transposition);
// `id` in this order. Adds no node that it can do without.
TensorId Transposed(Editor& editor, TensorId id, const Order& order);

// Replace() by `node`, which yields what this order transposes into the outputs
// of the node in hand. Those are its `outputs` on entry.
bool ReplaceTransposed(Editor& editor, Node node, const Order& order,
                       size_t worst_placement = SIZE_MAX);

// The rewrite for a node that reads a transposition: has it read the source,
// and transposes its result instead.
bool SinkTransposition(Editor& editor, const Node& node);
// That for kReshape.
bool SinkThroughReshape(Editor& editor, const Node& node,
                        const Transposition& input);

}  // namespace assay::transforms

#endif  // ASSAY_BACKENDS_TRANSFORMS_TRANSPOSES_H_
