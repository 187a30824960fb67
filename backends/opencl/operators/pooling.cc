#include "validator/ir/attributes/pooling.h"

#include <algorithm>
#include <cfloat>
#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/elements.h"
#include "backends/opencl/operators/teams.h"
#include "backends/reference/channel_order.h"
#include "backends/reference/window_taps.h"

namespace assay::opencl {
namespace {

constexpr KernelRow<PoolFunction> kKernels[] = {
    {PoolFunction::kAverage, "average_pool", "average_pool"},
    {PoolFunction::kMax, "max_pool", "max_pool"},
    {PoolFunction::kL2, "l2_pool"},
    {PoolFunction::kNorm, "norm_pool"},
};

const char* KernelOf(const NodeView& node) {
  return FindKernel(kKernels, node.attrs<PoolAttributes>().function,
                    node.output().dtype, /*scaled=*/false);
}

absl::Status SupportsPool(const NodeView& node,
                          const Capabilities& /*capabilities*/) {
  const auto& pool = node.attrs<PoolAttributes>();
  RETURN_IF_ERROR(SupportsElements(node));
  RETURN_IF_ERROR(SupportsActivation(pool.activation));
  if (node.output_count() > 1) return Decline("it gives no indices");
  if (pool.extents.size() > kPoolAxes)
    return Decline("it takes at most %d spatial axes", int{kPoolAxes});
  if (pool.average_over != AverageOver::kInput &&
      Product(pool.extents) > INT32_MAX) {
    return Decline("it averages over at most %d positions", INT32_MAX);
  }
  return SupportsKernel(KernelOf(node), node);
}

// With the channels first, each plane is an image with one channel.
int64_t ChannelsOf(const Operands& operands) {
  const Layout layout = operands.attrs<PoolAttributes>().window.layout;
  return layout == Layout::kChannelsLast ? operands.output().dims.back() : 1;
}

std::span<const int64_t> SpatialExtents(const Operands& operands,
                                        const TensorView& tensor) {
  return reference::SpatialExtents(
      tensor.dims, operands.attrs<PoolAttributes>().window.layout);
}

// Appends the spans of one spatial axis.
absl::StatusOr<PoolAxis> AddAxis(const Operands& operands, int axis,
                                 std::vector<PoolSpan>& spans) {
  const auto& pool = operands.attrs<PoolAttributes>();
  const int64_t input = SpatialExtents(operands, operands.input(0))[axis];
  const int64_t output = SpatialExtents(operands, operands.output())[axis];
  RETURN_IF_ERROR(CheckTableSize((spans.size() + output) * sizeof(PoolSpan)));
  SlidingWindow window = pool.window.WithRank(std::ssize(pool.extents));
  window.layout = Layout::kChannelsLast;
  window.axes = {window.axes[axis]};
  const PoolAxis added = {static_cast<unsigned>(input),
                          static_cast<unsigned>(output),
                          static_cast<unsigned>(window.axes[0].dilation),
                          static_cast<unsigned>(spans.size())};
  reference::WindowTaps taps(window, {&pool.extents[axis], 1}, {1, input, 1},
                             {1, output, 1});
  for (int64_t position = 0; position < output; ++position) {
    taps.MoveTo(position);
    int64_t divisor = taps.count();
    if (pool.average_over == AverageOver::kPaddedInput)
      divisor = taps.PaddedCount();
    if (pool.average_over == AverageOver::kWholeWindow)
      divisor = pool.extents[axis];
    spans.push_back({static_cast<unsigned>(taps.first(0)),
                     static_cast<unsigned>(taps.count()),
                     static_cast<unsigned>(divisor)});
  }
  return added;
}

absl::Status PlanWindows(cl_program program, const Place& input,
                         const Operands& operands, Plan& plan) {
  const auto& pool = operands.attrs<PoolAttributes>();
  const int64_t channels = ChannelsOf(operands);
  PoolParameters p = {
      .pixels = static_cast<unsigned>(operands.output().count() / channels),
      .channels = static_cast<unsigned>(channels),
      .power = static_cast<float>(pool.power),
      .output = OutputRangeOf(operands.node().output(), pool.activation)};
  // The first span serves the axes that the pool lacks.
  std::vector<PoolSpan> spans = {{0, 1, 1}};
  std::ranges::fill(p.axes, PoolAxis{.input = 1, .output = 1});
  const int rank = static_cast<int>(pool.extents.size());
  for (int axis = 0; axis < rank; ++axis) {
    ASSIGN_OR_RETURN(p.axes[rank - 1 - axis], AddAxis(operands, axis, spans));
  }
  if (pool.global()) {
    const auto area = static_cast<unsigned>(
        Product(SpatialExtents(operands, operands.input(0))));
    p.axes[0] = {.input = area, .output = 1, .dilation = 1, .spans = 1};
    spans.push_back({0, area, area});
  }
  ASSIGN_OR_RETURN(const Constant table, plan.device().Upload(spans));
  return plan.Add({program, KernelOf(operands.node())},
                  Items{p.pixels * VectorCount(channels)}, p,
                  {input, table, Output{0}});
}

// A global pool has few results, so a team shares each.
bool IsReduction(const NodeView& node) {
  const auto& pool = node.attrs<PoolAttributes>();
  return pool.global() && node.output().dtype == DataType::kFloat32 &&
         pool.activation == Activation::kNone &&
         (pool.function == PoolFunction::kAverage ||
          pool.function == PoolFunction::kMax);
}

absl::Status PlanReduction(cl_program program, const Place& input,
                           const Operands& operands, Plan& plan) {
  const int64_t channels = ChannelsOf(operands);
  const int64_t area = Product(SpatialExtents(operands, operands.input(0)));
  const ReduceParameters p = {
      .teams = TeamsOver({operands.output().count() / channels, area, channels},
                         {false, true, false}, plan.group_size()),
      .extreme = FLT_MAX};
  // A pool's average of nothing is 0.
  const char* kernel = area == 0 ? "reduce_sum" : "reduce_mean";
  if (operands.attrs<PoolAttributes>().function == PoolFunction::kMax)
    kernel = "reduce_maximum";
  return plan.Add({program, kernel}, GroupsOf(p.teams, plan.group_size()), p,
                  {input, Output{0}});
}

absl::StatusOr<Planner> CompilePool(const NodeView& node, Device& device) {
  const bool reduces = IsReduction(node);
  ASSIGN_OR_RETURN(
      cl_program program,
      ProgramFor(node, reduces ? source::kReduction : source::kPooling,
                 device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  return [=](const Operands& operands, Plan& plan) {
    return (reduces ? PlanReduction : PlanWindows)(program, input, operands,
                                                   plan);
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kPool, SupportsPool, CompilePool},
};

}  // namespace

std::span<const OperatorEntry> PoolingOperators() { return kOperators; }

}  // namespace assay::opencl
