#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/common.h"
#include "backends/reference/quantized_binary.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ops/scaled_forms.h"

namespace assay::opencl {
namespace {

// Null if there is none.
const char* KernelOf(const NodeView& node) {
  const bool real = node.output().dtype == DataType::kFloat32;
  if (!real && !UsesScales(node)) return nullptr;
  switch (node.attrs<BinaryAttributes>().function) {
    case BinaryFunction::kAdd:
      return "add";
    case BinaryFunction::kSub:
      return "subtract";
    case BinaryFunction::kMul:
      return "multiply";
    case BinaryFunction::kDiv:
      return real ? "divide" : nullptr;
    case BinaryFunction::kSquaredDifference:
      return real ? "squared_difference" : nullptr;
    case BinaryFunction::kPrelu:
      return real ? "prelu" : nullptr;
    default:
      return nullptr;
  }
}

absl::Status SupportsBinary(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsElements(node));
  if (KernelOf(node) == nullptr) {
    return Decline("there is no %s kernel for it",
                   TypeName(node.output().dtype));
  }
  RETURN_IF_ERROR(
      SupportsActivation(node.attrs<BinaryAttributes>().activation));
  return SupportsBox(node.output());
}

BinaryOperand ToOperand(const reference::AlignedInput& input) {
  return {.zero_point = input.zero_point,
          .left_shift = input.left_shift,
          .multiplier = ToFixed(input.multiplier)};
}

// All that does not depend on shapes.
BinaryParameters ArithmeticOf(const NodeView& node) {
  const auto& attributes = node.attrs<BinaryAttributes>();
  BinaryParameters p = {
      .output = OutputRangeOf(node.output(), attributes.activation)};
  if (!UsesScales(node)) return p;
  if (attributes.function == BinaryFunction::kMul) {
    const reference::QuantizedProduct product(node);
    p.a.zero_point = product.a_zero_point;
    p.b.zero_point = product.b_zero_point;
    p.multiplier = ToFixed(product.multiplier);
  } else {
    const reference::QuantizedSum sum(node);
    p.a = ToOperand(sum.a);
    p.b = ToOperand(sum.b);
    p.multiplier = ToFixed(sum.multiplier);
  }
  return p;
}

// The element of `operand` for each element of `result`.
Region Broadcast(Extents operand, const Extents& result) {
  operand.insert(operand.begin(), result.size() - operand.size(), 1);
  Region region = Region::Whole(operand);
  for (int axis = 0; axis < region.rank(); ++axis) {
    if (operand[axis] == 1) region = region.Sliced(axis, 0, result[axis], 0);
  }
  return region;
}

absl::StatusOr<Planner> CompileBinary(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   ProgramFor(node, source::kElementwise, device));
  ASSIGN_OR_RETURN(const Place a, PlaceInput(node, 0, device));
  ASSIGN_OR_RETURN(const Place b, PlaceInput(node, 1, device));
  return [=](const Operands& operands, Plan& plan) {
    const Extents& result = operands.output().dims;
    const BoxLayout layout =
        BoxLayout::Of(Broadcast(operands.input(0).dims, result),
                      Broadcast(operands.input(1).dims, result));
    BinaryParameters p = ArithmeticOf(operands.node());
    p.box = layout.box;
    p.a.strides = layout.a;
    p.b.strides = layout.b;
    return plan.Add({program, KernelOf(operands.node())}, layout.items(), p,
                    {a, b, Output{0}});
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kBinary, SupportsBinary, CompileBinary},
};

}  // namespace

std::span<const OperatorEntry> BinaryOperators() { return kOperators; }

}  // namespace assay::opencl
