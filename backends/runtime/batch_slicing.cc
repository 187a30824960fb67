#include "backends/runtime/batch_slicing.h"

#include "validator/ir/attributes/epilogue.h"
#include "validator/ir/attributes/movement.h"

namespace assay {
namespace {

// On less, a kernel's start costs more than the cache saves.
constexpr int64_t kLeastItemBytes = 64 << 10;

bool TreatsItemsAlike(const NodeView& node) {
  switch (node.kind()) {
    case OpKind::kConv:
    case OpKind::kPool:
    case OpKind::kUnary:
    case OpKind::kBinary:
      return true;
    case OpKind::kPad:
      // It crops nothing, so it leaves an axis alone that keeps its extent.
      return !node.attrs<PadAttributes>().listed_by_side;
    default:
      return false;
  }
}

}  // namespace

bool IsSliced(const NodeView& node, int input, const TensorView& operand,
              const TensorView& output) {
  if (!node.has_input(input)) return false;
  if (node.kind() == OpKind::kBinary) {
    return operand.rank() == output.rank() && operand.dims[0] != 1;
  }
  return input == 0 ||
         (node.kind() == OpKind::kConv && input == kLayerResidual);
}

bool SuitsSlicing(const NodeView& node, std::span<const TensorView> inputs,
                  const TensorView& output) {
  if (!TreatsItemsAlike(node) || output.rank() < 2 || output.dims[0] < 2 ||
      output.count() == 0)
    return false;
  const int64_t items = output.dims[0];
  int64_t item_bytes = 0;
  const auto add_slice = [&](const TensorView& tensor) {
    const int64_t bytes = ByteSize(tensor.dtype, tensor.count() / items);
    item_bytes += bytes;
    return tensor.dims[0] == items && BitWidth(tensor.dtype) >= 8 &&
           !tensor.quantization->per_axis() && bytes % kTensorAlignment == 0;
  };
  if (node.output().is_variable() || !add_slice(output)) return false;
  // What each item reads anew, such as weights.
  int64_t shared_bytes = 0;
  for (int i = 0; i < node.input_count(); ++i) {
    if (IsSliced(node, i, inputs[i], output)) {
      if (node.input(i).lifetime != Lifetime::kComputed ||
          !add_slice(inputs[i]))
        return false;
    } else if (node.has_input(i)) {
      shared_bytes += static_cast<int64_t>(inputs[i].byte_size());
    }
  }
  return item_bytes >= kLeastItemBytes && item_bytes >= shared_bytes;
}

}  // namespace assay
