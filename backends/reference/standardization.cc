#include "validator/ir/attributes/standardization.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

enum Input : uint8_t { kInput, kScale, kBias, kMean, kVariance };

// The shapes to see the operands in, so that the others broadcast to `input`.
struct Grouping {
  Extents input;
  // One element for each group.
  Extents groups;
  Extents scale;
  Extents bias;

  StridedWalk Walk(const Extents& operand) const {
    return StridedWalk::Broadcasting(operand, input);
  }
};

struct Group {
  double mean = 0;
  double variance = 0;
  // What multiplies an element's distance from the mean.
  double gain = 0;
};

absl::StatusOr<std::vector<Group>> NewGroups(KernelContext& context,
                                             const Grouping& grouping) {
  const int64_t count = Product(grouping.groups);
  RETURN_IF_ERROR(ChargeTemporary(context, count * sizeof(Group)));
  return std::vector<Group>(count);
}

// Finds the mean, unless it is to stay 0, and the variance around it.
void Measure(const TensorView& input, const Grouping& grouping,
             std::span<Group> groups, bool centered = true) {
  if (groups.empty()) return;
  StridedWalk walk = grouping.Walk(grouping.groups);
  const int64_t size = walk.count() / std::ssize(groups);
  if (centered) {
    for (int64_t i = 0; i < walk.count(); ++i)
      groups[walk.Next()].mean += Load<double>(input, i);
    for (Group& group : groups) group.mean /= static_cast<double>(size);
  }
  for (int64_t i = 0; i < walk.count(); ++i) {
    Group& group = groups[walk.Next()];
    const double distance = Load<double>(input, i) - group.mean;
    group.variance += distance * distance;
  }
  for (Group& group : groups) group.variance /= static_cast<double>(size);
}

void SetGains(std::span<Group> groups, float epsilon) {
  for (Group& group : groups)
    group.gain = 1 / std::sqrt(group.variance + epsilon);
}

void Standardize(const Operands& operands, const Grouping& grouping,
                 std::span<const Group> groups) {
  StridedWalk walk = grouping.Walk(grouping.groups);
  StridedWalk scales = grouping.Walk(grouping.scale);
  StridedWalk biases = grouping.Walk(grouping.bias);
  const bool has_scale = operands.has_input(kScale);
  const bool has_bias = operands.has_input(kBias);
  for (int64_t i = 0; i < walk.count(); ++i) {
    const Group& group = groups[walk.Next()];
    double value =
        (Load<double>(operands.input(kInput), i) - group.mean) * group.gain;
    if (has_scale) value *= Load<double>(operands.input(kScale), scales.Next());
    if (has_bias) value += Load<double>(operands.input(kBias), biases.Next());
    Store(operands.output(), i, value);
  }
}

// To those of the outputs that the node has, from `first` on.
void StoreStatistics(const Operands& operands, int first, int64_t index,
                     double a, double b) {
  if (first < operands.output_count()) Store(operands.output(first), index, a);
  if (first + 1 < operands.output_count())
    Store(operands.output(first + 1), index, b);
}

absl::Status RunBatchNorm(KernelContext& context) {
  const auto& [epsilon, training, momentum, per_element] =
      context.attrs<BatchNormAttributes>();
  const TensorView& input = context.input(kInput);
  const int64_t channels = context.input(kScale).count();
  const int64_t plane = per_element || input.rank() == 1
                            ? 1
                            : Product(std::span(input.dims).subspan(2));
  const Extents parameter = {channels, 1};
  const Grouping grouping = {
      {input.dims[0], channels, plane}, parameter, parameter, parameter};
  ASSIGN_OR_RETURN(std::vector<Group> groups, NewGroups(context, grouping));
  if (training) Measure(input, grouping, groups);
  for (int64_t c = 0; c < channels; ++c) {
    const Group given = {Load<double>(context.input(kMean), c),
                         Load<double>(context.input(kVariance), c)};
    if (!training) groups[c] = given;
    StoreStatistics(context, 1, c,
                    std::lerp(groups[c].mean, given.mean, momentum),
                    std::lerp(groups[c].variance, given.variance, momentum));
  }
  SetGains(groups, epsilon);
  for (int64_t c = 0; c < channels; ++c)
    StoreStatistics(context, 3, c, groups[c].mean, groups[c].gain);
  Standardize(context, grouping, groups);
  return absl::OkStatus();
}

absl::Status RunGroupNorm(KernelContext& context) {
  const auto& attributes = context.attrs<GroupNormAttributes>();
  const Extents& dims = context.input(kInput).dims;
  const int64_t channels = dims[1];
  const int64_t count = attributes.groups == 0 ? channels : attributes.groups;
  const auto parameter = [&](int input) -> Extents {
    const int64_t size = context.input(input).count();
    if (size == channels) return {count, channels / count, 1};
    return {size, 1, 1};
  };
  const Grouping grouping = {.input = {dims[0], count, channels / count,
                                       Product(std::span(dims).subspan(2))},
                             .groups = {dims[0], count, 1, 1},
                             .scale = parameter(kScale),
                             .bias = parameter(kBias)};
  ASSIGN_OR_RETURN(std::vector<Group> groups, NewGroups(context, grouping));
  Measure(context.input(kInput), grouping, groups);
  SetGains(groups, attributes.epsilon);
  Standardize(context, grouping, groups);
  return absl::OkStatus();
}

absl::Status RunLayerNorm(KernelContext& context) {
  const auto& [epsilon, axis, centered] = context.attrs<LayerNormAttributes>();
  const TensorView& input = context.input(kInput);
  Grouping grouping = {.input = input.dims, .groups = input.dims};
  std::fill(grouping.groups.begin() + (axis < 0 ? axis + input.rank() : axis),
            grouping.groups.end(), 1);
  if (context.has_input(kScale)) grouping.scale = context.input(kScale).dims;
  if (context.has_input(kBias)) grouping.bias = context.input(kBias).dims;
  ASSIGN_OR_RETURN(std::vector<Group> groups, NewGroups(context, grouping));
  Measure(input, grouping, groups, centered);
  SetGains(groups, epsilon);
  for (int64_t i = 0; i < std::ssize(groups); ++i)
    StoreStatistics(context, 1, i, groups[i].mean, groups[i].gain);
  Standardize(context, grouping, groups);
  return absl::OkStatus();
}

absl::Status RunMeanVarianceNorm(KernelContext& context) {
  const auto& [epsilon, axes] = context.attrs<MeanVarianceNormAttributes>();
  const TensorView& input = context.input(kInput);
  Grouping grouping = {.input = input.dims};
  if (!axes.empty()) grouping.groups = input.dims;
  for (const int64_t axis : axes)
    grouping.groups[axis < 0 ? axis + input.rank() : axis] = 1;
  ASSIGN_OR_RETURN(std::vector<Group> groups, NewGroups(context, grouping));
  Measure(input, grouping, groups);
  for (Group& group : groups)
    group.gain = 1 / (std::sqrt(group.variance) + epsilon);
  Standardize(context, grouping, groups);
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kBatchNorm, RunBatchNorm},
    {OpKind::kGroupNorm, RunGroupNorm},
    {OpKind::kLayerNorm, RunLayerNorm},
    {OpKind::kMeanVarianceNorm, RunMeanVarianceNorm},
};

}  // namespace

std::span<const KernelEntry> StandardizationKernels() { return kKernels; }

}  // namespace assay::reference
