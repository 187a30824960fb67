#include "backends/cpu/simd/pooling.h"

#include <algorithm>

#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/cpu/window.h"
#include "validator/ir/attributes/pooling.h"

namespace assay::cpu {
namespace {

class PoolLayer {
 public:
  struct Plan {
    int threads;
    Window window;
    Tiling tiling;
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
    const Window window =
        WindowOf(attrs.window, attrs.extents[0], attrs.extents[1], operands);
    const int64_t reads = std::min(window.y.taps, window.y.input) *
                          std::min(window.x.taps, window.x.input) *
                          window.channels;
    const int threads = ThreadsFor(
        kElementWork * reads * window.output_pixels(), available_threads);
    const int64_t columns = EqualPart(window.x.output, kReadsInTile / reads);
    return {threads, window,
            Tiling(window,
                   EqualPart(window.y.output, kReadsInTile / reads / columns,
                             threads),
                   columns)};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    return ForEachTask(context, plan.threads, plan.tiling.count(),
                       [&](int64_t task) {
                         RunTile(plan.window, plan.tiling[task], context);
                       });
  }

 private:
  // Keeps tasks short enough to stop between.
  static constexpr int64_t kReadsInTile = 1 << 20;

  void RunTile(const Window& window, const Tile& tile,
               const Operands& operands) const {
    const auto& [batch, y, x, channels] = window;
    const int64_t pixel_bytes = ByteSize(operands.output().dtype, channels);
    PoolTask task = task_;
    task.input_width = x.input;
    task.channels = channels;
    task.taps = x.taps;
    task.stride = x.stride;
    task.pad = x.pad - tile.x * x.stride;
    task.output_width = tile.columns;
    for (int64_t row = 0; row < tile.rows; ++row) {
      const int64_t start = (tile.y + row) * y.stride - y.pad;
      const int64_t first = std::max<int64_t>(start, 0);
      task.rows = std::min(start + y.taps, y.input) - first;
      task.input = operands.input(0).data +
                   (tile.image * y.input + first) * x.input * pixel_bytes;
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
  RETURN_IF_ERROR(SupportsWindow(attrs.window));
  if (attrs.window.axes.size() != 2 || attrs.window.may_overhang())
    return Decline("it takes no such window");
  for (const WindowAxis& axis : attrs.window.axes) {
    if (axis.dilation != 1 || axis.pad_before != 0 || axis.pad_after != 0) {
      return Decline("it takes no dilation or explicit padding");
    }
  }
  if (attrs.function == PoolFunction::kL2 ||
      attrs.function == PoolFunction::kNorm)
    return Decline("it takes only averages and maxima");
  if (attrs.average_over != AverageOver::kInput)
    return Decline("it counts no padding in an average");
  if (node.output_count() > 1) return Decline("it gives no indices");
  if (node.output().dtype == DataType::kFloat32) return absl::OkStatus();
  if (!IsPlainBytes(node.output()))
    return Decline("it takes only float32 and 8 bits");
  if (attrs.function == PoolFunction::kAverage &&
      Product(attrs.extents) > kMaxByteAverageWindow) {
    return Decline("its window is too large for an exact average");
  }
  return absl::OkStatus();
}

}  // namespace

const KernelEntry kPoolKernel = {OpKind::kPool, SupportsPool,
                                 Compile<PoolLayer>};

}  // namespace assay::cpu
