#include <algorithm>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/operand_values.h"
#include "backends/cpu/simd/blend.h"
#include "backends/cpu/simd/moves.h"
#include "backends/cpu/tasks.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/resample_taps.h"
#include "backends/reference/resized_axis.h"
#include "backends/reference/temporary_memory.h"

namespace assay::cpu {
namespace {

// Resizes the middle axes of [images, height, width, channels].
struct Pass {
  int64_t Count() const {
    return images * std::ssize(rows.before) * std::ssize(columns.before) *
           channels;
  }

  int64_t images;
  int64_t height;
  int64_t width;
  int64_t channels;
  AxisBlend rows;
  AxisBlend columns;
};

template <typename Weight>
void Append(reference::Neighbours<Weight> pixels, AxisBlend& blend) {
  blend.before.push_back(static_cast<int32_t>(pixels.before));
  blend.after.push_back(static_cast<int32_t>(pixels.after));
  blend.of_before.push_back(static_cast<float>(pixels.of_before));
  blend.of_after.push_back(static_cast<float>(pixels.of_after));
}

void AppendNearest(int64_t pixel, AxisBlend& blend) {
  Append<float>({pixel, pixel, 1, 0}, blend);
}

// What an AxisBlend takes while it grows.
constexpr int64_t kPositionBytes = 32;

bool IsNearest(const NodeView& node) {
  return node.kind() == OpKind::kResize
             ? node.attrs<ResizeAttributes>().interpolation ==
                   Interpolation::kNearest
             : node.attrs<ResampleAttributes>().filter ==
                   ResampleAttributes::kNearest;
}

AxisBlend BlendOf(const Operands& operands, int axis) {
  const reference::ResizedAxis resized(operands, axis);
  AxisBlend blend;
  for (int64_t i = 0; i < operands.output().dims[axis]; ++i) {
    if (IsNearest(operands.node())) {
      AppendNearest(resized.Nearest(i), blend);
    } else if (operands.output().dtype == DataType::kInt8) {
      Append(resized.FixedAround(i), blend);
    } else {
      Append(resized.Around(i), blend);
    }
  }
  return blend;
}

// Without antialiasing, a linear filter has at most two taps.
AxisBlend BlendOf(const ResampleAttributes& options,
                  const reference::ResampledAxis& axis) {
  const reference::AxisTaps all(options, axis);
  AxisBlend blend;
  for (int64_t i = 0; i < axis.to; ++i) {
    const std::span<const reference::Tap> taps = all[i];
    Append<double>({taps.front().index, taps.back().index, taps.front().weight,
                    taps.size() > 1 ? taps.back().weight : 0},
                   blend);
  }
  return blend;
}

// Two neighbouring axes take one pass, and any others one each.
absl::StatusOr<std::vector<Pass>> ResamplePasses(KernelContext& context) {
  const auto& options = context.attrs<ResampleAttributes>();
  std::vector<reference::ResampledAxis> axes =
      reference::ResampledAxes(context);
  int64_t bytes = 0;
  for (const auto& axis : axes)
    bytes +=
        reference::AxisTaps::Bytes(options, axis) + axis.to * kPositionBytes;
  RETURN_IF_ERROR(reference::ChargeTemporary(context, bytes));
  const bool is_pair =
      axes.size() == 2 && std::abs(axes[0].axis - axes[1].axis) == 1;
  if (is_pair && axes[0].axis > axes[1].axis) std::swap(axes[0], axes[1]);
  Extents extents = context.input(0).dims;
  const std::span<const int64_t> dims = extents;
  std::vector<Pass> passes;
  for (size_t i = is_pair ? 1 : 0; i < axes.size(); ++i) {
    const int axis = axes[i].axis;
    Pass& pass =
        passes.emplace_back(Product(dims.first(is_pair ? axis - 1 : axis)),
                            is_pair ? dims[axis - 1] : 1, dims[axis],
                            Product(dims.subspan(axis + 1)));
    if (is_pair) {
      pass.rows = BlendOf(options, axes[0]);
    } else {
      AppendNearest(0, pass.rows);
    }
    pass.columns = BlendOf(options, axes[i]);
    extents[axis] = axes[i].to;
  }
  return passes;
}

class ResizeLayer {
 public:
  struct Plan {
    OperandValues values;
    std::vector<Pass> passes;
  };

  ResizeLayer(const NodeView& node, Target target)
      : target_(target),
        type_(node.output().dtype),
        is_nearest_(IsNearest(node)) {}

  static absl::StatusOr<Plan> MakePlan(KernelContext& context) {
    Plan plan;
    if (context.node().kind() == OpKind::kResample) {
      ASSIGN_OR_RETURN(plan.passes, ResamplePasses(context));
      for (int i = 1; i < context.input_count(); ++i)
        plan.values.Remember(context, i);
      return plan;
    }
    const Extents& from = context.input(0).dims;
    const Extents& to = context.output().dims;
    RETURN_IF_ERROR(
        reference::ChargeTemporary(context, (to[1] + to[2]) * kPositionBytes));
    plan.passes.emplace_back(from[0], from[1], from[2], from[3],
                             BlendOf(context, 1), BlendOf(context, 2));
    return plan;
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const std::byte* from = context.input(0).data;
    const TensorView& output = context.output();
    if (plan.passes.empty()) std::copy_n(from, output.byte_size(), output.data);
    // Only unusual axes take several passes.
    std::vector<std::byte> earlier;
    for (const Pass& pass : plan.passes) {
      std::vector<std::byte> next;
      if (&pass != &plan.passes.back()) {
        const int64_t bytes = ByteSize(type_, pass.Count());
        RETURN_IF_ERROR(
            reference::ChargeTemporary(context, std::ssize(earlier) + bytes));
        next.resize(bytes);
      }
      RETURN_IF_ERROR(RunPass(pass, context, from,
                              next.empty() ? output.data : next.data()));
      earlier = std::move(next);
      from = earlier.data();
    }
    return absl::OkStatus();
  }

 private:
  absl::Status RunPass(const Pass& pass, KernelContext& context,
                       const std::byte* from, std::byte* to) const {
    const AxisBlend& rows = pass.rows;
    const int64_t height = std::ssize(rows.before);
    const int64_t pixel_bytes = ByteSize(type_, pass.channels);
    const int64_t row_bytes = std::ssize(pass.columns.before) * pixel_bytes;
    return ForEachPart(
        context, pass.images * height, kElementWork * row_bytes / kWordBytes,
        [&](int64_t first, int64_t count) {
          for (int64_t row = first; row < first + count; ++row) {
            const int64_t y = row % height;
            const auto source = [&](int64_t position) {
              return from + (row / height * pass.height + position) *
                                pass.width * pixel_bytes;
            };
            std::byte* output = to + row * row_bytes;
            if (!is_nearest_) {
              BlendRow(target_,
                       {type_, source(rows.before[y]), source(rows.after[y]),
                        rows.of_before[y], rows.of_after[y], pass.channels},
                       pass.columns, output);
            } else if (row > first && y > 0 &&
                       rows.before[y] == rows.before[y - 1]) {
              std::copy_n(output - row_bytes, row_bytes, output);
            } else {
              CopyIndexed(target_, {pass.columns.before, pixel_bytes},
                          source(rows.before[y]), output);
            }
          }
        });
  }

  Target target_;
  DataType type_;
  bool is_nearest_;
};

absl::Status SupportsResize(const NodeView& node) {
  const DataType type = node.output().dtype;
  bool blends = type == DataType::kFloat32 || kEightBitTypes.contains(type);
  if (node.kind() == OpKind::kResample) {
    const auto& options = node.attrs<ResampleAttributes>();
    if (options.filter == ResampleAttributes::kCubic || options.antialias ||
        options.exclude_outside || options.mapping == ResampleAttributes::kCrop)
      return Decline("it has no cubic filter, antialiasing or cropping");
    blends = type == DataType::kFloat32;
  }
  if (IsNearest(node) ? BitWidth(type) >= 8 : blends) return absl::OkStatus();
  return Decline("it does not interpolate %s", TypeName(type));
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kResize, SupportsResize, Compile<Replanned<ResizeLayer>>},
    {OpKind::kResample, SupportsResize, Compile<Replanned<ResizeLayer>>},
};

}  // namespace

std::span<const KernelEntry> ResizeKernels() { return kKernels; }

}  // namespace assay::cpu
