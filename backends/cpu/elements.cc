// Comparisons, selections, casts, and arithmetic on plain integers.

#include "backends/cpu/simd/elements.h"

#include <vector>

#include "backends/cpu/broadcast.h"
#include "backends/cpu/families.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ir/attributes/conversion.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/scaled_forms.h"

namespace assay::cpu {
namespace {

// Null if there is none for the node.
ElementLoop LoopOf(const NodeView& node, Target target) {
  const DataType type = node.input(0).dtype;
  switch (node.kind()) {
    case OpKind::kUnary:
      return UnaryLoop(target, node.attrs<UnaryAttributes>(), type);
    case OpKind::kBinary: {
      const auto& attributes = node.attrs<BinaryAttributes>();
      if (UsesScales(node) || attributes.activation != Activation::kNone ||
          node.input(1).dtype != type)
        return nullptr;
      return BinaryLoop(target, attributes.function, type);
    }
    case OpKind::kSum: {
      const auto& attributes = node.attrs<SumAttributes>();
      if (attributes.averages || node.input_count() < 2) return nullptr;
      return BinaryLoop(target, attributes.function, type);
    }
    case OpKind::kSelect:
      return SelectLoop(target, node.output().dtype);
    case OpKind::kDequantize:
      if (type != DataType::kFloat16) return nullptr;
      return CastLoop(target, type, node.output().dtype);
    default:
      return CastLoop(target, type, node.output().dtype,
                      node.attrs<CastAttributes>().narrow_integers_wrap);
  }
}

// One ElementLoop over all of a node's inputs.
class ElementLayer {
 public:
  using Plan = Broadcast;

  ElementLayer(const NodeView& node, Target target)
      : loop_(LoopOf(node, target)),
        input_count_(node.kind() == OpKind::kCast ? 1 : node.input_count()) {}

  Plan MakePlan(const Operands& operands, int /*threads*/) const {
    std::vector inputs(operands.inputs().begin(),
                       operands.inputs().begin() + input_count_);
    // A vector then lines up with the first axis rather than the last.
    if (operands.node().kind() == OpKind::kSelect &&
        !operands.attrs<SelectAttributes>().broadcasts)
      inputs[0].dims.resize(operands.output().rank(), 1);
    return {inputs, operands.output()};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    if (context.node().kind() == OpKind::kBinary) {
      const TensorView& right = context.input(1);
      RETURN_IF_ERROR(
          CheckRightOperand(context.node(), right.data, right.count()));
    }
    Broadcast::Inputs inputs = {};
    for (int i = 0; i < input_count_; ++i) inputs[i] = context.input(i).data;
    return plan.Run(context, inputs, context.output().data, loop_);
  }

 private:
  ElementLoop loop_;
  int input_count_;
};

// Combines each further input with the result so far.
class SumLayer {
 public:
  using Plan = std::vector<Broadcast>;

  SumLayer(const NodeView& node, Target target) : loop_(LoopOf(node, target)) {}

  static Plan MakePlan(const Operands& operands, int /*threads*/) {
    Plan plan;
    for (int i = 1; i < operands.input_count(); ++i) {
      const TensorView pair[] = {SoFar(operands, i), operands.input(i)};
      plan.emplace_back(pair, operands.output());
    }
    return plan;
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    for (int i = 1; i < context.input_count(); ++i) {
      RETURN_IF_ERROR(context.CheckRunning());
      RETURN_IF_ERROR(plan[i - 1].Run(
          context, {SoFar(context, i).data, context.input(i).data},
          context.output().data, loop_));
    }
    return absl::OkStatus();
  }

 private:
  static const TensorView& SoFar(const Operands& operands, int input) {
    return input == 1 ? operands.input(0) : operands.output();
  }

  ElementLoop loop_;
};

absl::Status SupportsElements(const NodeView& node) {
  if (LoopOf(node, Target::kBaseline) != nullptr) return absl::OkStatus();
  return Decline("it lacks this function of %s", TypeName(node.input(0).dtype));
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kUnary, SupportsElements, Compile<ElementLayer>},
    {OpKind::kBinary, SupportsElements, Compile<ElementLayer>},
    {OpKind::kSelect, SupportsElements, Compile<ElementLayer>},
    {OpKind::kCast, SupportsElements, Compile<ElementLayer>},
    {OpKind::kDequantize, SupportsElements, Compile<ElementLayer>},
    {OpKind::kSum, SupportsElements, Compile<SumLayer>},
};

}  // namespace

std::span<const KernelEntry> ElementKernels() { return kKernels; }

}  // namespace assay::cpu
