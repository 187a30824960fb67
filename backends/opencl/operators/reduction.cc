#include "validator/ir/attributes/reduction.h"

#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/common.h"
#include "backends/reference/quantized_mean.h"

namespace assay::opencl {
namespace {

constexpr int kAxes = 1;

absl::Status SupportsReduce(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsElements(node));
  const Reduction reduction = node.attrs<ReduceAttributes>().reduction;
  if (reduction != Reduction::kMean && reduction != Reduction::kSum) {
    return Decline("it reduces only to sums and means");
  }
  if (!node.input(kAxes).is_constant()) {
    return Decline("it takes only constant axes");
  }
  return SupportsBox(node.input(0));
}

SumParameters ArithmeticOf(const Operands& operands) {
  const TensorView& input = operands.input(0);
  const TensorView& output = operands.output();
  const bool mean =
      operands.attrs<ReduceAttributes>().reduction == Reduction::kMean;
  const int64_t divisor = mean ? input.count() / output.count() : 1;
  if (input.dtype == DataType::kFloat32) {
    return {.divisor = static_cast<float>(divisor)};
  }
  return {.input_zero_point = input.zero_point(),
          .multiplier = ToFixed(reference::MeanMultiplier(
              input.scale(), output.scale(), divisor)),
          .output = OutputRangeOf(operands.node().output())};
}

// The first element along each axis for which `reduced` is `collapsed`.
Region Collapse(const Extents& dims, const std::vector<bool>& reduced,
                bool collapsed) {
  Region region = Region::Whole(dims);
  for (int axis = 0; axis < region.rank(); ++axis) {
    if (reduced[axis] == collapsed) region = region.Sliced(axis, 0, 1);
  }
  return region;
}

absl::StatusOr<Planner> CompileReduce(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   ProgramFor(node, source::kReduction, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  return [=, reduced = ConstantReducedAxes(node)](const Operands& operands,
                                                  Plan& plan) {
    // With an empty input, every result has no terms.
    BoxLayout results = BoxLayout::Of(Region::Whole(operands.output().dims));
    BoxLayout terms = {};
    if (const TensorView& summed = operands.input(0); summed.count() > 0) {
      results = BoxLayout::OfVectors(Collapse(summed.dims, reduced, true));
      terms = BoxLayout::Of(Collapse(summed.dims, reduced, false));
    }
    SumParameters p = ArithmeticOf(operands);
    p.box = results.box;
    p.strides = results.a;
    p.terms = terms.box;
    p.term_strides = terms.a;
    return plan.Add({program, "sum_terms"}, results.items(), p,
                    {input, Output{0}});
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kReduce, SupportsReduce, CompileReduce},
};

}  // namespace

std::span<const OperatorEntry> ReductionOperators() { return kOperators; }

}  // namespace assay::opencl
