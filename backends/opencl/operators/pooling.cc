#include "validator/ir/attributes/pooling.h"

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/common.h"

namespace assay::opencl {
namespace {

absl::Status SupportsPool(const NodeView& node,
                          const Capabilities& /*capabilities*/) {
  const auto& attributes = node.attrs<PoolAttributes>();
  RETURN_IF_ERROR(SupportsElements(node));
  RETURN_IF_ERROR(SupportsActivation(attributes.activation));
  if (attributes.function == PoolFunction::kL2 ||
      attributes.function == PoolFunction::kNorm) {
    return Decline("it pools only by average and maximum");
  }
  if (attributes.average_over != AverageOver::kInput)
    return Decline("it counts no padding in an average");
  if (node.output_count() > 1) return Decline("it gives no indices");
  for (const WindowAxis& axis : attributes.window.axes) {
    if (axis.dilation != 1) return Decline("it takes no dilated window");
  }
  return SupportsWindow(attributes.window, attributes.extents);
}

absl::StatusOr<Planner> CompilePool(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   ProgramFor(node, source::kPooling, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  return [=](const Operands& operands, Plan& plan) {
    const auto& attributes = operands.attrs<PoolAttributes>();
    const int64_t channels = operands.output().dims.back();
    const PoolParameters p = {
        .y = SweepOf(operands, attributes.window, 0, attributes.extents[0]),
        .x = SweepOf(operands, attributes.window, 1, attributes.extents[1]),
        .pixels = static_cast<unsigned>(operands.output().count() / channels),
        .channels = static_cast<unsigned>(channels),
        .output =
            OutputRangeOf(operands.node().output(), attributes.activation)};
    const bool averages = attributes.function == PoolFunction::kAverage;
    return plan.Add({program, averages ? "average_pool" : "max_pool"},
                    Items{p.pixels * VectorCount(channels)}, p,
                    {input, Output{0}});
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kPool, SupportsPool, CompilePool},
};

}  // namespace

std::span<const OperatorEntry> PoolingOperators() { return kOperators; }

}  // namespace assay::opencl
