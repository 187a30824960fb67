#include "validator/ir/attributes/reduction.h"

#include <cfloat>
#include <cmath>
#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/elements.h"
#include "backends/opencl/operators/teams.h"
#include "backends/reference/copy.h"
#include "backends/reference/quantized_mean.h"
#include "validator/ir/movement_geometry.h"
#include "validator/ops/scaled_forms.h"

namespace assay::opencl {
namespace {

using enum Reduction;

constexpr int kAxes = 1;

constexpr KernelRow<Reduction> kKernels[] = {
    {kMean, "reduce_mean", "reduce_mean", "reduce_scaled"},
    {kSum, "reduce_sum", "reduce_sum", "reduce_scaled"},
    {kProd, "reduce_product", "reduce_product"},
    {kMax, "reduce_maximum", "reduce_maximum"},
    {kMin, "reduce_minimum", "reduce_minimum"},
    {kAny, nullptr, "reduce_maximum"},
    {kAll, nullptr, "reduce_all"},
    {kL1, "reduce_magnitudes", "reduce_magnitudes"},
    {kSumSquare, "reduce_squares", "reduce_squares"},
    {kL2, "reduce_length"},
    {kLogSum, "reduce_log_sum"},
    {kLogSumExp, "reduce_log_sum_exp"},
};

const char* KernelOf(const NodeView& node) {
  if (node.kind() == OpKind::kArgReduce) return "find_extreme";
  const DataType type = node.input(0).dtype;
  const Reduction reduction = node.attrs<ReduceAttributes>().reduction;
  return FindKernel(
      kKernels, type == DataType::kBool && reduction == kMin ? kAll : reduction,
      type, UsesScales(node));
}

absl::Status SupportsReduce(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsType(node.input(0), kNumberTypes));
  RETURN_IF_ERROR(SupportsKernel(KernelOf(node), node));
  return SupportsBox(node.input(0));
}

Teams TeamsOf(const Operands& operands, bool all_by_default, int group_size) {
  const TensorView& input = operands.input(0);
  const std::vector<int64_t> axes =
      reference::LoadIntegers(operands.input(kAxes));
  std::vector<bool> reduced(input.rank(), all_by_default && axes.empty());
  for (const int64_t axis : axes) {
    if (input.rank() > 0) reduced[AxisFromFront(axis, input.rank())] = true;
  }
  return TeamsOver(input.dims, reduced, group_size);
}

ReduceParameters OfReduce(const Operands& operands, int group_size) {
  const auto& attributes = operands.attrs<ReduceAttributes>();
  ReduceParameters p = {
      .teams = TeamsOf(operands, attributes.all_by_default, group_size),
      .extreme = attributes.precise ? INFINITY : FLT_MAX};
  if (!UsesScales(operands.node())) return p;
  p.input_zero_point = operands.input(0).zero_point();
  p.multiplier = ToFixed(reference::MeanMultiplier(
      operands.input(0).scale(), operands.output().scale(),
      attributes.reduction == kMean ? p.teams.length : 1));
  p.output = OutputRangeOf(operands.node().output());
  return p;
}

ReduceParameters OfArgReduce(const Operands& operands, int group_size) {
  const auto& attributes = operands.attrs<ArgReduceAttributes>();
  return {.teams = TeamsOf(operands, /*all_by_default=*/false, group_size),
          .largest = attributes.reduction == kMax,
          .last = attributes.last,
          .long_indices = operands.output().dtype == DataType::kInt64};
}

absl::StatusOr<Planner> CompileReduce(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(
      cl_program program,
      device.Program(source::kReduction, ElementDefines(node.input(0).dtype)));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  const auto describe = node.kind() == OpKind::kReduce ? OfReduce : OfArgReduce;
  return [=](const Operands& operands, Plan& plan) {
    const ReduceParameters p = describe(operands, plan.group_size());
    return plan.Add({program, KernelOf(operands.node())},
                    GroupsOf(p.teams, plan.group_size()), p,
                    {input, Output{0}});
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kReduce, SupportsReduce, CompileReduce},
    {OpKind::kArgReduce, SupportsReduce, CompileReduce},
};

}  // namespace

std::span<const OperatorEntry> ReductionOperators() { return kOperators; }

}  // namespace assay::opencl
