#include "backends/cpu/simd/pooling.h"

#include <algorithm>

#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/cpu/window.h"
#include "validator/ir/attributes/pooling.h"

namespace assay::cpu {
namespace {

// The positions along an axis that an average counts.
struct CountedRange {
  // Those in the window of one output.
  int64_t Under(const Axis& axis, int64_t output) const {
    const int64_t start = output * axis.stride - axis.pad;
    return std::max<int64_t>(
        std::min(start + axis.taps, to) - std::max(start, from), 0);
  }

  int64_t from;
  int64_t to;
};

CountedRange CountedAlong(const PoolAttributes& attrs, const Axis& axis,
                          int64_t pad_after) {
  if (attrs.average_over == AverageOver::kInput) return {0, axis.input};
  const bool whole = attrs.average_over == AverageOver::kWholeWindow ||
                     attrs.window.same_padding;
  return {INT64_MIN, whole ? INT64_MAX : axis.input + pad_after};
}

// A global pool covers one row of all pixels.
Window PoolWindow(const PoolAttributes& attrs, const Operands& operands) {
  if (!attrs.global()) {
    return WindowOf(WithThreeAxes(attrs.window), WithThreeAxes(attrs.extents),
                    operands);
  }
  const Extents& dims = operands.input(0).dims;
  const int64_t pixels = operands.input(0).count() / operands.output().count();
  return {.batch = dims[0],
          .x = {.input = pixels, .taps = pixels},
          .channels = dims.back()};
}

class PoolLayer {
 public:
  struct Plan {
    int threads;
    Window window;
    Tiling tiling;
    CountedRange counted_z;
    CountedRange counted_y;
    CountedRange counted_x;
  };

  PoolLayer(const NodeView& node, Target target) : target_(target) {
    const auto& attrs = node.attrs<PoolAttributes>();
    const Tensor& output = node.output();
    task_.is_max = attrs.function == PoolFunction::kMax;
    task_.is_float = output.dtype == DataType::kFloat32;
    task_.flip = EncodingOf(output).flip;
    reference::FloatRange range = reference::ActivationRange(attrs.activation);
    if (!task_.is_float) {
      const IntegerRange stored = reference::ActivationRange(
          attrs.activation, output.dtype, output.quantization);
      range = {static_cast<float>(stored.min), static_cast<float>(stored.max)};
    }
    task_.min = range.min;
    task_.max = range.max;
  }

  static Plan MakePlan(const Operands& operands, int available_threads) {
    const auto& attrs = operands.attrs<PoolAttributes>();
    const Window window = PoolWindow(attrs, operands);
    const SlidingWindow padding = WithThreeAxes(attrs.window);
    const int64_t reads = std::max<int64_t>(
        std::min(window.z.taps, window.z.input) *
            std::min(window.y.taps, window.y.input) *
            std::min(window.x.taps, window.x.input) * window.channels,
        1);
    const int threads = ThreadsFor(
        kElementWork * reads * window.output_pixels(), available_threads);
    const int64_t columns = EqualPart(window.x.output, kReadsInTile / reads);
    return {threads,
            window,
            Tiling(window,
                   EqualPart(window.y.output, kReadsInTile / reads / columns,
                             threads),
                   columns),
            CountedAlong(attrs, window.z, padding.axes[kZ].pad_after),
            CountedAlong(attrs, window.y, padding.axes[kY].pad_after),
            CountedAlong(attrs, window.x, padding.axes[kX].pad_after)};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    return ForEachTask(
        context, plan.threads, plan.tiling.count(),
        [&](int64_t task) { RunTile(plan, plan.tiling[task], context); });
  }

 private:
  // Keeps tasks short enough to stop between.
  static constexpr int64_t kReadsInTile = 1 << 20;

  void RunTile(const Plan& plan, const Tile& tile,
               const Operands& operands) const {
    const auto& [batch, z, y, x, channels] = plan.window;
    const Axis::Taps slices = z.TapsInside(tile.image % z.output);
    const int64_t image = tile.image / z.output * z.input + slices.position;
    const int64_t pixel_bytes = ByteSize(operands.output().dtype, channels);
    PoolTask task = task_;
    task.slices = slices.count;
    task.slice_stride = y.input * x.input * channels;
    task.input_width = x.input;
    task.channels = channels;
    task.taps = x.taps;
    task.stride = x.stride;
    task.pad = x.pad - tile.x * x.stride;
    task.counted_from = plan.counted_x.from;
    task.counted_to = plan.counted_x.to;
    task.output_width = tile.columns;
    for (int64_t row = 0; row < tile.rows; ++row) {
      const Axis::Taps taps = y.TapsInside(tile.y + row);
      task.rows = taps.count;
      task.counted_rows =
          static_cast<double>(plan.counted_z.Under(z, tile.image % z.output)) *
          static_cast<double>(plan.counted_y.Under(y, tile.y + row));
      task.input = operands.input(0).data +
                   (image * y.input + taps.position) * x.input * pixel_bytes;
      task.output = operands.output().data +
                    (tile.first_pixel + row * x.output) * pixel_bytes;
      PoolRow(target_, task);
    }
  }

  Target target_;
  PoolTask task_ = {};
};

absl::Status SupportsPool(const NodeView& node) {
  const auto& attrs = node.attrs<PoolAttributes>();
  RETURN_IF_ERROR(SupportsWindow(attrs.window.WithRank(2)));
  if (std::ranges::any_of(attrs.window.axes, [](const WindowAxis& axis) {
        return axis.dilation != 1;
      })) {
    return Decline("it takes no dilation");
  }
  if (attrs.function != PoolFunction::kAverage &&
      attrs.function != PoolFunction::kMax)
    return Decline("it takes only averages and maxima");
  if (node.output_count() > 1) return Decline("it gives no indices");
  if (node.output().dtype == DataType::kFloat32) return absl::OkStatus();
  if (!kEightBitTypes.contains(node.output().dtype))
    return Decline("it takes only float32 and 8 bits");
  const int64_t pixels = attrs.global()
                             ? FloorDiv(node.input(0).shape.ElementCount(),
                                        node.output().shape.ElementCount())
                                   .value_or(INT64_MAX)
                             : Product(attrs.extents);
  if (attrs.function == PoolFunction::kAverage &&
      pixels > kMaxByteAverageWindow) {
    return Decline("its window may be too large for an exact average");
  }
  return absl::OkStatus();
}

}  // namespace

const KernelEntry kPoolKernel = {OpKind::kPool, SupportsPool,
                                 Compile<PoolLayer>};

}  // namespace assay::cpu
