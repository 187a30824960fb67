// Operators on broadcast pairs, and on any number of operands pair by pair.

#include <cmath>
#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/elements.h"
#include "backends/reference/quantized_binary.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/movement_geometry.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/scaled_forms.h"

namespace assay::opencl {
namespace {

using enum BinaryFunction;

constexpr KernelRow<BinaryFunction> kKernels[] = {
    {kAdd, "add", "add", "scaled_add"},
    {kSub, "subtract", "subtract", "scaled_subtract"},
    {kMul, "multiply", "multiply", "scaled_multiply"},
    {kDiv, "divide", "divide"},
    {kPow, "power"},
    {kMaximum, "maximum", "maximum"},
    {kMinimum, "minimum", "minimum"},
    {kMaximumOrNan, "maximum_or_nan", "maximum"},
    {kMinimumOrNan, "minimum_or_nan", "minimum"},
    {kSquaredDifference, "squared_difference", nullptr,
     "scaled_squared_difference"},
    {kFloorDiv, nullptr, "floor_divide"},
    {kFloorMod, "floor_modulo", "floor_modulo"},
    {kSignedFloorMod, "signed_floor_modulo"},
    {kTruncatedMod, "truncated_modulo", "truncated_modulo"},
    {kAtan2, "angle"},
    {kPrelu, "prelu"},
    {kBitwiseAnd, nullptr, "bitwise_and"},
    {kBitwiseOr, nullptr, "bitwise_or"},
    {kBitwiseXor, nullptr, "bitwise_xor"},
    {kShiftLeft, nullptr, "shift_left"},
    {kShiftRight, nullptr, "shift_right"},
    {kShiftRightOrFill, nullptr, "shift_right_or_fill"},
    {kLogicalAnd, nullptr, "bitwise_and"},
    {kLogicalOr, nullptr, "bitwise_or"},
    {kEqual, "equal", "equal"},
    {kNotEqual, "not_equal", "not_equal"},
    {kLess, "less", "less"},
    {kLessEqual, "less_or_equal", "less_or_equal"},
    {kGreater, "greater", "greater"},
    {kGreaterEqual, "greater_or_equal", "greater_or_equal"},
};

const char* KernelOf(const NodeView& node) {
  const DataType type = node.input(0).dtype;
  return node.kind() == OpKind::kSum
             ? FindKernel(kKernels, node.attrs<SumAttributes>().function, type,
                          /*scaled=*/false)
             : FindKernel(kKernels, node.attrs<BinaryAttributes>().function,
                          type, UsesScales(node));
}

bool Divides(BinaryFunction function) {
  return function == kDiv || function == kFloorDiv || function == kFloorMod ||
         function == kTruncatedMod;
}

absl::Status SupportsBinary(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  const auto& attributes = node.attrs<BinaryAttributes>();
  const DataType type = node.input(0).dtype;
  RETURN_IF_ERROR(SupportsType(node.input(0), kNumberTypes));
  RETURN_IF_ERROR(SupportsKernel(KernelOf(node), node));
  if (node.input(1).dtype != type ||
      (node.output().dtype != type && !IsComparison(attributes.function))) {
    return Decline("it takes operands of one type");
  }
  if (type != DataType::kFloat32 && !UsesScales(node)) {
    if (attributes.activation != Activation::kNone)
      return Decline("it fuses no activation for plain integers");
    if (Divides(attributes.function) && !node.input(1).is_constant())
      return Decline("it divides integers only by a constant");
  }
  RETURN_IF_ERROR(SupportsActivation(attributes.activation));
  return SupportsBox(node.output());
}

BinaryOperand ToOperand(const reference::AlignedInput& input) {
  return {.zero_point = input.zero_point,
          .left_shift = input.left_shift,
          .multiplier = ToFixed(input.multiplier)};
}

// All that does not depend on shapes.
BinaryParameters ArithmeticOf(const NodeView& node) {
  if (node.output().dtype != DataType::kFloat32 && !UsesScales(node)) return {};
  const auto& attributes = node.attrs<BinaryAttributes>();
  BinaryParameters p = {
      .output = OutputRangeOf(node.output(), attributes.activation)};
  if (!UsesScales(node)) return p;
  if (attributes.function == kMul) {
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

struct Operand {
  Place place;
  Extents dims;
};

absl::Status PlanPairs(KernelName kernel, BinaryParameters p, const Operand& a,
                       const Operand& b, const Operand& result, Plan& plan) {
  const BoxLayout layout = BoxLayout::Of(BroadcastRegion(a.dims, result.dims),
                                         BroadcastRegion(b.dims, result.dims));
  p.box = layout.box;
  p.a.strides = layout.a;
  p.b.strides = layout.b;
  return plan.Add(kernel, VectorsOf(p.box), p,
                  {a.place, b.place, result.place});
}

absl::StatusOr<cl_program> ProgramOf(const NodeView& node, Device& device) {
  return device.Program(source::kBinary, ElementDefines(node.input(0).dtype));
}

absl::StatusOr<Planner> CompileBinary(const NodeView& node, Device& device) {
  if (const Tensor& right = node.input(1); right.is_constant()) {
    const absl::Status fault = CheckRightOperand(
        node, right.data.data(), Product(right.shape.extents()));
    if (!fault.ok()) return Failing(fault);
  }
  ASSIGN_OR_RETURN(cl_program program, ProgramOf(node, device));
  ASSIGN_OR_RETURN(const auto inputs, PlaceInputs(node, 2, device));
  return [=, p = ArithmeticOf(node)](const Operands& operands, Plan& plan) {
    return PlanPairs({program, KernelOf(operands.node())}, p,
                     {inputs[0], operands.input(0).dims},
                     {inputs[1], operands.input(1).dims},
                     {Output{0}, operands.output().dims}, plan);
  };
}

absl::Status SupportsSum(const NodeView& node,
                         const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsType(node.output(), kNumberTypes));
  if (node.input_count() < 2) return Decline("it takes two operands or more");
  return SupportsBox(node.output());
}

absl::StatusOr<Planner> CompileSum(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program, ProgramOf(node, device));
  const int count = node.input_count();
  ASSIGN_OR_RETURN(auto terms, PlaceInputs(node, count, device));
  if (node.attrs<SumAttributes>().averages) {
    ASSIGN_OR_RETURN(terms.emplace_back(),
                     UploadScalar(DataType::kFloat32, count, device));
  }
  const BinaryParameters p = {
      .output = {.real_min = -INFINITY, .real_max = INFINITY}};
  return [=](const Operands& operands, Plan& plan) {
    const TensorView& output = operands.output();
    // Results alternate between two places, and the last is the output.
    const Place places[] = {
        Output{0}, plan.Reserve(terms.size() > 2 ? output.byte_size() : 0)};
    Operand total = {terms[0], operands.input(0).dims};
    for (int i = 1; i < std::ssize(terms); ++i) {
      const bool divides = i == count;
      const Operand next = {places[(terms.size() - 1 - i) % 2], output.dims};
      RETURN_IF_ERROR(PlanPairs(
          {program, divides ? "divide" : KernelOf(operands.node())}, p, total,
          {terms[i], divides ? Extents() : operands.input(i).dims}, next,
          plan));
      total = next;
    }
    return absl::OkStatus();
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kBinary, SupportsBinary, CompileBinary},
    {OpKind::kSum, SupportsSum, CompileSum},
};

}  // namespace

std::span<const OperatorEntry> BinaryOperators() { return kOperators; }

}  // namespace assay::opencl
