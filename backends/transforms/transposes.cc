#include "backends/transforms/transposes.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/transforms/operands.h"

namespace assay::transforms {

Order Inverse(const Order& order) {
  Order inverse(order.size());
  for (int64_t i = 0; i < std::ssize(order); ++i) inverse[order[i]] = i;
  return inverse;
}

Order ChannelsToLast(int rank) {
  Order order = FirstAxes(rank);
  if (rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Order LastTwoSwapped(int rank) {
  Order order = FirstAxes(rank);
  std::swap(order[rank - 1], order[rank - 2]);
  return order;
}

bool KeepsElements(const Shape& source, const Order& order) {
  Order moved = order;
  std::erase_if(moved, [&](int64_t axis) {
    return source.has_rank() && source.dims()[axis].is(1);
  });
  return std::ranges::is_sorted(moved);
}

std::optional<Transposition> TranspositionOf(const Editor& editor,
                                             const Node& node) {
  if (node.kind != OpKind::kTranspose) return std::nullopt;
  const TensorId source = node.inputs[0];
  const int rank = editor.rank(source);
  if (rank == 0 || editor.rank(node.outputs[0]) != rank ||
      !editor.tensor(source).quantization.empty() ||
      !editor.tensor(node.outputs[0]).quantization.empty())
    return std::nullopt;
  Order reversed(rank);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  if (Input(node, 1) == kNoTensor) return Transposition{source, reversed};
  const std::optional<Order> order = Axes(editor, node.inputs[1], rank);
  if (!order || !std::ranges::is_permutation(*order, reversed))
    return std::nullopt;
  return Transposition{source, *order};
}

std::optional<Transposition> TranspositionOf(Editor& editor, TensorId id) {
  const Node* producer = editor.Producer(id, OpKind::kTranspose);
  return producer == nullptr ? std::nullopt
                             : TranspositionOf(editor, *producer);
}

Transposition Composed(Editor& editor, TensorId id, const Order& order) {
  const std::optional<Transposition> earlier = TranspositionOf(editor, id);
  if (!earlier) return {id, order};
  return {earlier->source, Permuted(earlier->order, order)};
}

Node MakeTranspose(Editor& editor, const Transposition& transposition) {
  return editor.Make(
      OpKind::kTranspose,
      {transposition.source, AddIntegers(editor, transposition.order)});
}

TensorId Transposed(Editor& editor, TensorId id, const Order& order) {
  const Transposition whole = Composed(editor, id, order);
  if (std::ranges::is_sorted(whole.order)) return whole.source;
  return editor.AddOnce(
      absl::StrCat(whole.source, ":", absl::StrJoin(whole.order, ",")),
      [&] { return editor.Add(MakeTranspose(editor, whole)); });
}

bool ReplaceTransposed(Editor& editor, Node node, const Order& order,
                       size_t worst_placement) {
  if (std::ranges::is_sorted(order))
    return editor.Replace(std::move(node), worst_placement);
  const std::vector<TensorId> outputs = node.outputs;
  for (TensorId& id : node.outputs) {
    if (editor.rank(id) != std::ssize(order)) return false;
    id =
        editor.AddTensor(id, Permuted(editor.shape(id).dims(), Inverse(order)));
  }
  const std::vector<TensorId> sources = node.outputs;
  if (!editor.Replace(std::move(node), worst_placement)) return false;
  for (size_t i = 0; i < outputs.size(); ++i) {
    Node transpose = MakeTranspose(editor, {sources[i], order});
    transpose.outputs = {outputs[i]};
    editor.Add(std::move(transpose));
  }
  return true;
}

}  // namespace assay::transforms
