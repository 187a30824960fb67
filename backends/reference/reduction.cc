#include "validator/ir/attributes/reduction.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <optional>

#include "backends/reference/families.h"
#include "backends/reference/quantized_mean.h"
#include "backends/reference/quantized_result.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/wide_values.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/scaled_forms.h"

namespace assay::reference {
namespace {

using enum Reduction;

// The input as groups of elements that differ only along the listed axes.
struct Groups {
  // The first element of each group, in the output's order.
  StridedWalk starts;
  // From there to each member.
  StridedWalk members;
};

Groups GroupByAxes(const TensorView& input, const TensorView& axes,
                   bool all_by_default = false) {
  const int rank = input.rank();
  std::vector<bool> listed(rank, all_by_default && axes.count() == 0);
  for (int64_t i = 0; rank > 0 && i < axes.count(); ++i)
    listed[(Load<int64_t>(axes, i) + rank) % rank] = true;
  Groups groups;
  int64_t stride = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    (listed[axis] ? groups.members : groups.starts)
        .AddOuterAxis(input.dims[axis], stride);
    stride *= input.dims[axis];
  }
  return groups;
}

// Sets each output element to `reduce(next)`, which must call `next()` once for
// each member of the group.
template <typename Wide, typename Reduce>
void ReduceGroups(const Operands& operands, Groups& groups,
                  const Reduce& reduce) {
  for (int64_t i = 0; i < groups.starts.count(); ++i) {
    const int64_t start = groups.starts.Next();
    Store(operands.output(), i, reduce([&] {
            return Load<Wide>(operands.input(0), start + groups.members.Next());
          }));
  }
}

// The result for no elements, before the last step.
template <typename Wide>
Wide Identity(Reduction reduction, DataType type, bool infinite = false) {
  using Limits = std::numeric_limits<Wide>;
  if (reduction != kMax && reduction != kMin && reduction != kLogSumExp)
    return reduction == kProd || reduction == kAll ? 1 : 0;
  if constexpr (std::is_floating_point_v<Wide>) {
    const Wide most = infinite ? Limits::infinity() : Limits::max();
    return reduction == kMin ? most : -most;
  } else if (type == DataType::kUint64 || type == DataType::kBool) {
    return reduction == kMin ? Limits::max() : 0;
  } else {
    return reduction == kMin ? RangeOf(type).max : RangeOf(type).min;
  }
}

// log(e^a + e^b), without overflow.
double LogAddExp(double a, double b) {
  // Equal infinities have no difference.
  if (a == b) return a + std::numbers::ln2;
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

template <typename Wide>
Wide Fold(Reduction reduction, Wide so_far, Wide next) {
  if constexpr (std::is_floating_point_v<Wide>) {
    if (reduction == kLogSumExp) return LogAddExp(so_far, next);
  }
  switch (reduction) {
    case kProd:
      return Times(so_far, next);
    case kMax:
    case kAny:
      return std::max(so_far, next);
    case kMin:
    case kAll:
      return std::min(so_far, next);
    case kL1:
      return Plus(so_far, next < 0 ? Negated(next) : next);
    case kSumSquare:
    case kL2:
      return Plus(so_far, Times(next, next));
    default:
      return Plus(so_far, next);
  }
}

// The last step, after `count` elements.
template <typename Wide>
Wide Finish(Reduction reduction, Wide total, int64_t count) {
  // The mean of nothing is NaN, or 0 for integers.
  if constexpr (std::is_integral_v<Wide>) {
    return reduction == kMean ? total / std::max<Wide>(count, 1) : total;
  } else {
    if (reduction == kMean) return total / count;
    if (reduction == kL2) return std::sqrt(total);
    return reduction == kLogSum ? std::log(total) : total;
  }
}

// `convert` makes an output element of a result.
template <typename Wide, typename Convert = std::identity>
void ReducePlain(const Operands& operands, Groups& groups,
                 const Convert& convert = {}) {
  const auto& attributes = operands.attrs<ReduceAttributes>();
  const Reduction reduction = attributes.reduction;
  const int64_t count = groups.members.count();
  const Wide identity =
      Identity<Wide>(reduction, operands.input(0).dtype, attributes.precise);
  ReduceGroups<Wide>(operands, groups, [&](const auto& next) {
    Wide total = identity;
    for (int64_t i = 0; i < count; ++i) total = Fold(reduction, total, next());
    return convert(Finish(reduction, total, count));
  });
}

void ReduceUnscaled(const Operands& operands, Groups& groups) {
  const auto& attributes = operands.attrs<ReduceAttributes>();
  const Reduction reduction = attributes.reduction;
  const DataType type = operands.input(0).dtype;
  if (kFloatTypes.contains(type)) {
    if (attributes.precise) return ReducePlain<double>(operands, groups);
  } else if (reduction == kL2 || reduction == kLogSum ||
             reduction == kLogSumExp) {
    return ReducePlain<double>(operands, groups, [&](double result) {
      return SaturateToRange(result, RangeOf(type));
    });
  }
  WidenInOrder(type,
               [&]<typename Wide>() { ReducePlain<Wide>(operands, groups); });
}

void SumQuantized(const Operands& operands, Groups& groups, bool mean) {
  const TensorView& input = operands.input(0);
  const int64_t count = groups.members.count();
  const Multiplier multiplier = MeanMultiplier(
      input.scale(), operands.output().scale(), mean ? count : 1);
  const QuantizedResult result(operands.node().output());
  ReduceGroups<int64_t>(operands, groups, [&](const auto& next) {
    int64_t sum = -count * input.zero_point();
    for (int64_t i = 0; i < count; ++i) sum += next();
    return result(Rescale(static_cast<int32_t>(sum), multiplier));
  });
}

// Each factor takes an equal share of the rescaling, lest the product overflow.
void MultiplyQuantized(const Operands& operands, Groups& groups) {
  const TensorView& input = operands.input(0);
  const double output_scale = operands.output().scale();
  const int64_t count = groups.members.count();
  const Multiplier share = ToMultiplier(
      count == 0 ? 1 / output_scale
                 : input.scale() / std::pow(output_scale, 1.0 / count));
  const QuantizedResult result(operands.node().output());
  ReduceGroups<int64_t>(operands, groups, [&](const auto& next) {
    int64_t product = count == 0 ? 1 : next() - input.zero_point();
    for (int64_t i = 1; i < count; ++i)
      product = RescaleWide(product * (next() - input.zero_point()), share);
    return result(RescaleWide(product, share));
  });
}

absl::Status RunReduce(KernelContext& context) {
  const auto& attributes = context.attrs<ReduceAttributes>();
  const Reduction reduction = attributes.reduction;
  Groups groups = GroupByAxes(context.input(0), context.input(1),
                              attributes.all_by_default);
  if (!UsesScales(context.node())) {
    ReduceUnscaled(context, groups);
  } else if (reduction == kProd) {
    MultiplyQuantized(context, groups);
  } else {
    SumQuantized(context, groups, reduction == kMean);
  }
  return absl::OkStatus();
}

absl::Status RunArgReduce(KernelContext& context) {
  const auto& attributes = context.attrs<ArgReduceAttributes>();
  const bool largest = attributes.reduction == kMax;
  Groups groups = GroupByAxes(context.input(0), context.input(1));
  WidenInOrder(context.input(0).dtype, [&]<typename Wide>() {
    ReduceGroups<Wide>(context, groups, [&](const auto& next) {
      int64_t chosen = 0;
      Wide extreme = next();
      for (int64_t i = 1; i < groups.members.count(); ++i) {
        const Wide value = next();
        if ((largest ? value > extreme : value < extreme) ||
            (attributes.last && value == extreme)) {
          chosen = i;
          extreme = value;
        }
      }
      return chosen;
    });
  });
  return absl::OkStatus();
}

absl::Status RunCumSum(KernelContext& context) {
  const auto& attributes = context.attrs<CumSumAttributes>();
  const TensorView& input = context.input(0);
  Groups groups = GroupByAxes(input, context.input(1));
  // Counting offsets from the end reverses every axis, which is harmless for
  // the others.
  const int64_t last = input.count() - 1;
  Widen(input.dtype, [&]<typename Wide>() {
    for (int64_t group = 0; group < groups.starts.count(); ++group) {
      const int64_t start = groups.starts.Next();
      Wide before =
          Identity<Wide>(attributes.reduction, input.dtype, /*infinite=*/true);
      for (int64_t i = 0; i < groups.members.count(); ++i) {
        const int64_t offset = start + groups.members.Next();
        const int64_t index = attributes.reverse ? last - offset : offset;
        const Wide after =
            Fold(attributes.reduction, before, Load<Wide>(input, index));
        Store(context.output(), index, attributes.exclusive ? before : after);
        before = after;
      }
    }
  });
  return absl::OkStatus();
}

template <typename Wide>
void FoldSegments(const Operands& operands, Reduction reduction) {
  const TensorView& output = operands.output();
  const int64_t count = output.count();
  for (int64_t i = 0; i < count; ++i)
    Store(output, i, Identity<Wide>(reduction, output.dtype));
  const int64_t width = Product(std::span(output.dims).subspan(1));
  int64_t row = 0;
  for (const int32_t id : operands.input(1).elements<const int32_t>()) {
    for (int64_t i = 0; id >= 0 && i < width; ++i) {
      const int64_t index = id * width + i;
      Store(output, index,
            Fold(reduction, Load<Wide>(output, index),
                 Load<Wide>(operands.input(0), row * width + i)));
    }
    ++row;
  }
}

absl::Status RunSegmentReduce(KernelContext& context) {
  const TensorView& ids = context.input(1);
  std::optional<int64_t> stated;
  if (context.has_input(2)) stated = Load<int64_t>(context.input(2), 0);
  ASSIGN_OR_RETURN(
      const int64_t segments,
      CountSegments(context.node(), ids.data, ids.count(), stated));
  if (!stated) {
    Extents dims = context.input(0).dims;
    dims[0] = segments;
    RETURN_IF_ERROR(context.AllocateOutput(0, dims));
  }
  Widen(context.input(0).dtype, [&]<typename Wide>() {
    FoldSegments<Wide>(context,
                       context.attrs<SegmentReduceAttributes>().reduction);
  });
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kReduce, RunReduce},
    {OpKind::kArgReduce, RunArgReduce},
    {OpKind::kCumSum, RunCumSum},
    {OpKind::kSegmentReduce, RunSegmentReduce},
};

}  // namespace

std::span<const KernelEntry> ReductionKernels() { return kKernels; }

}  // namespace assay::reference
