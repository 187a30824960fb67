// A float transposed convolution of each channel alone, which is how networks
// learn to upsample. As a matrix product it would fill one lane of a vector.

#include <algorithm>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/families.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/layer_parameters.h"
#include "validator/ir/attributes/convolution.h"

namespace assay::cpu {
namespace {

// Bounds the memory for a task's sums.
constexpr int64_t kSumsInTask = 1 << 12;

class DepthwiseTranspose {
 public:
  // Of the convolution that it is the transpose of, whose input is its output.
  struct Plan {
    int threads;
    Axis y;
    Axis x;
    Tiling tiling;
  };

  DepthwiseTranspose(const NodeView& node, Target target)
      : weights_(WeightsOf(node, 0)),
        clamp_(reference::LayerClamp(node)),
        arithmetic_(MakeArithmetic(node, weights_, target, Word::kFloat)),
        packed_(AlignedBytes::Lasting((1 + weights_.taps()) * weights_.outputs *
                                      kWordBytes)) {
    float* to = packed_.as<float>();
    for (int64_t c = 0; c < weights_.outputs; ++c)
      *to++ = weights_.Bias<float>(c);
    for (int64_t tap = 0; tap < weights_.taps(); ++tap) {
      for (int64_t c = 0; c < weights_.outputs; ++c)
        *to++ = weights_.Float(weights_.Index(0, tap, c));
    }
  }

  Plan MakePlan(const Operands& operands, int threads) const {
    const SlidingWindow window = SlidingWindowOf(operands.node());
    const auto along = [&](Along axis) {
      const int64_t wide = SpatialSizes(operands.output())[axis];
      const int64_t narrow = SpatialSizes(operands.input(kLayerInput))[axis];
      const int64_t taps = weights_.sizes()[axis];
      return Axis{.input = wide,
                  .output = narrow,
                  .taps = taps,
                  .stride = window.axes[axis].stride,
                  .pad = window.PadBefore(axis, wide, taps, narrow)};
    };
    const Axis y = along(kY);
    const Axis x = along(kX);
    const Window pixels = {.batch = operands.output().dims[0],
                           .y = {.output = y.input},
                           .x = {.output = x.input}};
    return {
        ThreadsFor(kElementWork * operands.output().count(), threads), y, x,
        Tiling(pixels, 1, EqualPart(x.input, kSumsInTask / weights_.outputs))};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    return ForEachTask(
        context, plan.threads, plan.tiling.count(),
        [&](int64_t task) { RunTile(plan, plan.tiling[task], context); });
  }

 private:
  // Calls `visit(tap, source)` for each input that reaches `position`.
  template <typename Visit>
  static void ForEachSource(const Axis& axis, int64_t position, Visit visit) {
    const int64_t padded = position + axis.pad;
    if (padded < 0) return;
    for (int64_t source = std::min(padded / axis.stride, axis.output - 1);
         source >= 0 && padded - source * axis.stride < axis.taps; --source)
      visit(padded - source * axis.stride, source);
  }

  void RunTile(const Plan& plan, const Tile& tile,
               const KernelContext& context) const {
    const int64_t channels = weights_.outputs;
    const int64_t size = tile.columns * channels;
    std::byte* memory = TileMemory(size * kWordBytes);
    const float* image = context.input(kLayerInput).as<const float>() +
                         tile.image * plan.y.output * plan.x.output * channels;
    const float* biases = packed_.as<const float>();
    auto* sums = reinterpret_cast<float*>(memory);
    for (int64_t i = 0; i < tile.columns; ++i, sums += channels) {
      std::copy_n(biases, channels, sums);
      ForEachSource(plan.y, tile.y, [&](int64_t tap_y, int64_t y) {
        ForEachSource(plan.x, tile.x + i, [&](int64_t tap_x, int64_t x) {
          AddProducts(image + (y * plan.x.output + x) * channels,
                      biases + (1 + tap_y * plan.x.taps + tap_x) * channels,
                      channels, sums);
        });
      });
    }
    sums -= size;
    std::transform(sums, sums + size, sums, [clamp = clamp_](float sum) {
      return std::clamp(sum, clamp.min, clamp.max);
    });
    arithmetic_->Convert(context,
                         {.image = tile.image,
                          .first = tile.first_pixel * channels,
                          .rows = 1,
                          .width = size,
                          .stride = size},
                         {memory});
  }

  static void AddProducts(const float* a, const float* b, int64_t count,
                          float* __restrict sums) {
    for (int64_t i = 0; i < count; ++i) sums[i] += a[i] * b[i];
  }

  Weights weights_;
  reference::FloatRange clamp_;
  std::unique_ptr<const Arithmetic> arithmetic_;
  // The biases, and then the channels of each tap.
  AlignedBytes packed_;
};

absl::Status SupportsDepthwiseTranspose(const NodeView& node) {
  RETURN_IF_ERROR(SupportsConvolution(node));
  const Weights weights = WeightsOf(node, 0);
  const std::vector<WindowAxis> axes = SlidingWindowOf(node).axes;
  if (!weights.is_float() || weights.groups == 1 || weights.channels != 1 ||
      weights.outputs != weights.groups || IsVolumetric(node) ||
      axes[kY].dilation != 1 || axes[kX].dilation != 1 ||
      reference::HasResidual(node) ||
      node.attrs<ConvAttributes>().filter_layout !=
          FilterLayout::kInputOutputSpatial)
    return Decline("it is not a plain depthwise layer");
  return absl::OkStatus();
}

}  // namespace

const KernelEntry kDepthwiseTransposeKernel = {OpKind::kTransposeConv,
                                               SupportsDepthwiseTranspose,
                                               Compile<DepthwiseTranspose>};

}  // namespace assay::cpu
