#include <algorithm>
#include <numeric>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "backends/transforms/transposes.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/pooling.h"
#include "validator/ir/attributes/reduction.h"

namespace assay::transforms {
namespace {

// Replaces the node in hand by `layer`, which still has its input and outputs.
bool ReplaceBetweenTransposes(Editor& editor, Node layer,
                              size_t worst_placement) {
  const Order order = ChannelsToLast(editor.rank(layer.outputs[0]));
  layer.inputs[0] = Transposed(editor, layer.inputs[0], order);
  return ReplaceTransposed(editor, std::move(layer), Inverse(order),
                           worst_placement);
}

bool RewriteConv(Editor& editor, const Node& node) {
  const int rank = editor.rank(node.outputs[0]);
  Node conv = node;
  SlidingWindow& window = AttributesOf<ConvAttributes>(conv).window;
  if (window.layout != Layout::kChannelsFirst || rank < 3) return false;
  window = window.WithRank(rank - 2);
  window.layout = Layout::kChannelsLast;
  return ReplaceBetweenTransposes(editor, conv, editor.Placement(node));
}

// Whether each window lies within the padded input in every request.
bool NeverOverhangs(const PoolAttributes& pool, const Shape& input) {
  for (size_t axis = 0; axis < pool.extents.size(); ++axis) {
    const WindowAxis& along = pool.window.axes[axis];
    const Dim slack = input.dims()[axis + 2] + along.pad_before +
                      along.pad_after -
                      (Dim(pool.extents[axis] - 1) * along.dilation + 1);
    if (slack.value_or(-1) < 0 ||
        (pool.window.fit == WindowFit::kLastOverhangs &&
         slack.value() % along.stride != 0))
      return false;
  }
  return true;
}

// Drops the attributes that make no difference on this input.
void MakePlain(PoolAttributes& pool, const Shape& input) {
  if (pool.global() || pool.window.same_padding) return;
  if (NeverOverhangs(pool, input)) pool.window.fit = WindowFit::kInside;
  const bool pads =
      std::ranges::any_of(pool.window.axes, [](const WindowAxis& along) {
        return along.pad_before != 0 || along.pad_after != 0;
      });
  if (!pads && !pool.window.may_overhang())
    pool.average_over = AverageOver::kInput;
}

// Of a global average or maximum.
Node ReductionFor(Editor& editor, const Node& pool) {
  const bool is_max =
      pool.attrs<PoolAttributes>().function == PoolFunction::kMax;
  Order axes(editor.rank(pool.inputs[0]) - 2);
  std::iota(axes.begin(), axes.end(), 1);
  Node reduction = editor.Make(
      OpKind::kReduce, {pool.inputs[0], AddIntegers(editor, axes)},
      ReduceAttributes{.reduction = is_max ? Reduction::kMax : Reduction::kMean,
                       .keep_dims = true});
  reduction.outputs = pool.outputs;
  return reduction;
}

bool RewritePool(Editor& editor, const Node& node) {
  const Shape input = editor.shape(node.inputs[0]);
  Node pool = node;
  auto& attributes = AttributesOf<PoolAttributes>(pool);
  // Indices count in the model's own layout.
  if (attributes.window.layout != Layout::kChannelsFirst || input.rank() < 3 ||
      editor.rank(node.outputs[0]) != input.rank() || node.outputs.size() > 1)
    return false;
  if (!attributes.global())
    attributes.window = attributes.window.WithRank(input.rank() - 2);
  attributes.window.layout = Layout::kChannelsLast;
  MakePlain(attributes, input);
  // A reduction would not refuse an image that turns out to be empty.
  if (attributes.global() &&
      (attributes.function == PoolFunction::kAverage ||
       attributes.function == PoolFunction::kMax) &&
      Product(std::span(input.dims()).subspan(2)).is_constant() &&
      ReplaceBetweenTransposes(editor, ReductionFor(editor, node), 0))
    return true;
  return ReplaceBetweenTransposes(editor, pool, editor.Placement(node));
}

}  // namespace

bool PutChannelsLast(Editor& editor, const Node& node) {
  switch (node.kind) {
    case OpKind::kConv:
    case OpKind::kTransposeConv:
    case OpKind::kIntegerConv:
      return RewriteConv(editor, node);
    case OpKind::kPool:
      return RewritePool(editor, node);
    default:
      return SinkTransposition(editor, node);
  }
}

}  // namespace assay::transforms
