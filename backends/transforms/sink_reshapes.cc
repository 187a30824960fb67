// Moves a transposition past a reshape that splits or merges axes, as those
// around a shuffle of channels do.

#include <algorithm>
#include <optional>
#include <vector>

#include "backends/transforms/operands.h"
#include "backends/transforms/transposes.h"
#include "validator/ir/attributes/shape.h"

namespace assay::transforms {
namespace {

// Neighbouring axes of a reshape's input, and those that they become.
struct Group {
  Order from;
  Order to;
};

// The smallest groups, or none if that cannot be proved.
std::vector<Group> GroupAxes(const Dims& from, const Dims& to) {
  std::vector<Group> groups;
  int64_t i = 0;
  int64_t j = 0;
  while (i < std::ssize(from) && j < std::ssize(to)) {
    Group& group = groups.emplace_back(Group{{i}, {j}});
    Dim taken = from[i++];
    Dim given = to[j++];
    while (!ProvablyEqual(taken, given)) {
      const bool takes_more =
          taken.is_constant() && given.is_constant()
              ? taken.value() < given.value()
              : taken.symbols().size() < given.symbols().size();
      if (takes_more ? i == std::ssize(from) : j == std::ssize(to)) return {};
      (takes_more ? group.from : group.to).push_back(takes_more ? i : j);
      takes_more ? taken = taken * from[i++] : given = given * to[j++];
    }
  }
  if (groups.empty()) return {};
  for (; i < std::ssize(from); ++i) {
    if (!from[i].is(1)) return {};
    groups.back().from.push_back(i);
  }
  for (; j < std::ssize(to); ++j) {
    if (!to[j].is(1)) return {};
    groups.back().to.push_back(j);
  }
  return groups;
}

// What a reshape with constant extents asks for, without its zeros.
std::optional<Dims> RequestedExtents(const Editor& editor, const Node& node) {
  const auto& attributes = node.attrs<ReshapeAttributes>();
  const std::optional<Extents> listed = Input(node, 1) == kNoTensor
                                            ? attributes.extents
                                            : Integers(editor, node.inputs[1]);
  if (!listed || std::ssize(*listed) != editor.rank(node.outputs[0]))
    return std::nullopt;
  Dims requested = Shape::Of(*listed).dims();
  for (int axis = 0; axis < std::ssize(requested); ++axis) {
    if (!requested[axis].is(0)) continue;
    if (!attributes.zero_copies) return std::nullopt;
    requested[axis] = editor.shape(node.inputs[0])[axis];
  }
  return requested;
}

// The operand that asks a tensor of shape `input` for `requested`.
std::optional<Extents> ExtentsOperand(const Dims& input,
                                      const Dims& requested) {
  Extents extents;
  for (size_t axis = 0; axis < requested.size(); ++axis) {
    const Dim extent = requested[axis];
    const bool copies =
        axis < input.size() && ProvablyEqual(extent, input[axis]);
    if (!copies && extent.value_or(0) == 0) return std::nullopt;
    extents.push_back(extent.value_or(0));
  }
  return extents;
}

}  // namespace

bool SinkThroughReshape(Editor& editor, const Node& node,
                        const Transposition& input) {
  const Dims from = editor.shape(node.inputs[0]).dims();
  const std::optional<Dims> requested = RequestedExtents(editor, node);
  std::vector<Group> groups =
      GroupAxes(from, editor.shape(node.outputs[0]).dims());
  if (!requested || groups.empty()) return false;

  // Put the groups in the order that they have in the source.
  std::ranges::sort(groups, {}, [&](const Group& group) {
    return std::ranges::min(Permuted(input.order, group.from));
  });
  Order before;
  Order after;
  for (const Group& group : groups) {
    before.insert(before.end(), group.from.begin(), group.from.end());
    after.insert(after.end(), group.to.begin(), group.to.end());
  }
  const bool is_free =
      KeepsElements(editor.shape(input.source), Permuted(input.order, before));
  const bool ends_in_channels =
      after.size() > 2 && after == ChannelsToLast(std::ssize(after));
  const std::optional<Extents> extents =
      ExtentsOperand(Permuted(from, before), Permuted(*requested, after));
  if (!extents || std::ranges::is_sorted(after) ||
      (!is_free && !ends_in_channels))
    return false;

  Node moved = node;
  moved.inputs = {Transposed(editor, node.inputs[0], before)};
  AttributesOf<ReshapeAttributes>(moved).extents = extents;
  AttributesOf<ReshapeAttributes>(moved).zero_copies = true;
  return ReplaceTransposed(editor, std::move(moved), Inverse(after));
}

}  // namespace assay::transforms
