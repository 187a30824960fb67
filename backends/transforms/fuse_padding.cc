#include <algorithm>
#include <utility>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay::transforms {
namespace {

// Sums of amounts must not overflow.
constexpr int64_t kMostPadding = 1 << 20;

// Whether a kPad fills with what a convolution takes its own padding for.
bool FillsWithZero(const Editor& editor, const Node& pad) {
  const Quantization& from = editor.tensor(pad.inputs[0]).quantization;
  const Quantization& to = editor.tensor(pad.outputs[0]).quantization;
  return from.scales == to.scales && from.zero_points == to.zero_points &&
         (Input(pad, 2) == kNoTensor || Scalar(editor, pad.inputs[2]) == 0.0F);
}

}  // namespace

bool FusePadding(Editor& editor, const Node& node) {
  if (node.kind != OpKind::kConv) return false;
  const Node* pad = editor.Producer(node.inputs[kLayerInput], OpKind::kPad);
  if (pad == nullptr || !FillsWithZero(editor, *pad)) return false;
  auto amounts = PaddingByAxis(editor, *pad);
  if (!amounts || amounts->size() < 6 ||
      std::ranges::max(*amounts) > kMostPadding)
    return false;
  Node conv = node;
  SlidingWindow& window = AttributesOf<ConvAttributes>(conv).window;
  window = window.WithRank(editor.rank(pad->inputs[0]) - 2);
  if (window.same_padding || window.crops()) return false;
  auto next =
      amounts->begin() + (window.layout == Layout::kChannelsLast ? 2 : 4);
  for (WindowAxis& along : window.axes) {
    if (std::max(along.pad_before, along.pad_after) > kMostPadding)
      return false;
    along.pad_before += std::exchange(*next++, 0);
    along.pad_after += std::exchange(*next++, 0);
  }
  conv.inputs[kLayerInput] = pad->inputs[0];
  // What is left would pad the batch or the channels.
  return std::ranges::max(*amounts) == 0 &&
         editor.Replace(std::move(conv), editor.Placement(node));
}

}  // namespace assay::transforms
