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

  static Plan MakePlan(const Operands& operands, int threads) {
    const auto& attrs = operands.attrs<PoolAttributes>();
    return {
        ThreadsFor(kElementWork * operands.input(0).count(), threads),
        WindowOf(attrs.window, attrs.extents[0], attrs.extents[1], operands)};
  }

  void Run(const Plan& plan, KernelContext& context) const {
    const Window& window = plan.window;
    const Axis& y = window.y;
    const int64_t pixel_bytes =
        ByteSize(context.output().dtype, window.channels);
    ForEachPart(context, plan.threads, window.batch * y.output,
                [&](int64_t begin, int64_t size) {
                  PoolTask task = task_;
                  task.input_width = window.x.input;
                  task.channels = window.channels;
                  task.taps = window.x.taps;
                  task.stride = window.x.stride;
                  task.pad = window.x.pad;
                  task.output_width = window.x.output;
                  for (int64_t row = begin; row < begin + size; ++row) {
                    const int64_t start = row % y.output * y.stride - y.pad;
                    const int64_t first = std::max<int64_t>(start, 0);
                    task.rows = std::min(start + y.taps, y.input) - first;
                    task.input = context.input(0).data +
                                 (row / y.output * y.input + first) *
                                     window.x.input * pixel_bytes;
                    task.output = context.output().data +
                                  row * window.x.output * pixel_bytes;
                    PoolRow(target_, task);
                  }
                });
  }

 private:
  Target target_;
  PoolTask task_ = {};
};

absl::Status SupportsPool(const NodeView& node) {
  const auto& attrs = node.attrs<PoolAttributes>();
  RETURN_IF_ERROR(SupportsWindow(attrs.window));
  for (const WindowAxis& axis : attrs.window.axes) {
    if (axis.dilation != 1 || axis.pad_before != 0 || axis.pad_after != 0) {
      return Decline("it takes no dilation or explicit padding");
    }
  }
  if (attrs.function == PoolFunction::kL2)
    return Decline("it takes only averages and maxima");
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
