// 3x3 float convolution by Winograd's F(4x4, 3x3). Between the transforms, it
// is a 1x1 convolution over patches, with a group for each of the 36 points.

#include <algorithm>
#include <span>
#include <vector>

#include "backends/cpu/layers.h"
#include "backends/cpu/packed_filter.h"
#include "backends/cpu/simd/winograd.h"
#include "backends/cpu/staging.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/layer_parameters.h"
#include "validator/ir/attributes/convolution.h"

namespace assay::cpu {
namespace {

constexpr int kTaps = 3;
// With fewer channels, the transforms cost what the products save.
constexpr int64_t kLeastChannels = 16;
// Transformed weights are four times as large. Those that leave the cache need
// more patches to make up for reading them.
constexpr int64_t kCachedFilterBytes = 768 << 10;
constexpr int64_t kLeastPatches = 4;
constexpr int64_t kLeastPatchesOfLargeFilter = 12;
// What the points of a tile's patches should take.
constexpr int64_t kTileBytes = 64 << 10;
constexpr int64_t kPatchesInTile = 8;
constexpr int64_t kPatchesInTileOfLargeFilter = 48;

bool HasLargeFilter(const Weights& weights) {
  return kPatchPoints * weights.outputs * weights.channels * kWordBytes >
         kCachedFilterBytes;
}

// What each tap of an axis adds to each point.
constexpr double kFilterTransform[kPatchInputs][kTaps] = {
    {1. / 4, 0, 0},
    {-1. / 6, -1. / 6, -1. / 6},
    {-1. / 6, 1. / 6, -1. / 6},
    {1. / 24, 1. / 12, 1. / 6},
    {1. / 24, -1. / 12, 1. / 6},
    {0, 0, 1}};

PackedFilter TransformFilter(Target target, const Weights& weights) {
  const int64_t outputs = weights.outputs;
  const int64_t channels = weights.channels;
  std::vector<float> points(kPatchPoints * outputs * channels);
  std::vector<double> sums(channels);
  for (int64_t output = 0; output < outputs; ++output) {
    for (int point = 0; point < kPatchPoints; ++point) {
      std::ranges::fill(sums, 0);
      for (int tap = 0; tap < kTaps * kTaps; ++tap) {
        const double factor =
            kFilterTransform[point / kPatchInputs][tap / kTaps] *
            kFilterTransform[point % kPatchInputs][tap % kTaps];

        for (int64_t c = 0; c < channels; ++c)
          sums[c] += factor * weights.Float(weights.Index(output, tap, c));
      }
      std::ranges::copy(sums, &points[(point * outputs + output) * channels]);
    }
  }
  // The point (1, 1) goes into every output with a factor of 1.
  std::vector<float> biases(kPatchPoints * outputs);
  for (int64_t output = 0; output < outputs; ++output) {
    biases[(kPatchInputs + 1) * outputs + output] = weights.Bias<float>(output);
  }
  const Weights transformed = {
      .data = reinterpret_cast<const std::byte*>(points.data()),
      .biases = reinterpret_cast<const std::byte*>(biases.data()),
      .outputs = kPatchPoints * outputs,
      .channels = channels,
      .groups = kPatchPoints,
      .output_stride = channels};
  return {target, transformed, /*joins_taps=*/false, /*input_offset=*/0};
}

Axis ByPatches(Axis axis) {
  axis.output = DivideUp(axis.output, kPatchOutputs);
  axis.taps = kPatchInputs;
  axis.stride = kPatchOutputs;
  return axis;
}

// In floats. The extra cache line keeps patches out of each other's cache sets.
int64_t PatchStride(int64_t channels) {
  constexpr int64_t kLine = kTensorAlignment / sizeof(float);
  return RoundUp(kPatchPoints * channels, kLine) + kLine;
}

class WinogradLayer {
 public:
  // Its pixels are patches.
  struct Plan {
    int threads;
    Tiling tiling;
    Staging staging;
    std::vector<int64_t> taps;
    std::vector<int64_t> rows;
  };

  WinogradLayer(const NodeView& node, const Weights& weights, Target target)
      : target_(target),
        weights_(weights),
        filter_(TransformFilter(target, weights)),
        clamp_(reference::ActivationRange(reference::LayerActivation(node))),
        input_stride_(PatchStride(weights.channels)),
        output_stride_(PatchStride(weights.outputs)) {}

  Plan MakePlan(const Operands& operands, int available_threads) const {
    Window window = WindowOf(weights_, operands);
    window.y = ByPatches(window.y);
    window.x = ByPatches(window.x);
    const int threads =
        ThreadsFor(filter_.work() * window.output_pixels(), available_threads);
    const int64_t patches =
        std::max(kTileBytes / ((input_stride_ + output_stride_) * kWordBytes),
                 HasLargeFilter(weights_) ? kPatchesInTileOfLargeFilter
                                          : kPatchesInTile);
    const int64_t columns = EqualPart(window.x.output, 2 * patches);
    const Tiling tiling(
        window, EqualPart(window.y.output, DivideUp(patches, columns), threads),
        columns);
    const Staging staging(window, tiling.rows(), tiling.columns(), Word::kFloat,
                          Adjacent::kTaps);
    std::vector<int64_t> rows(tiling.rows() * tiling.columns());
    for (size_t i = 0; i < rows.size(); ++i)
      rows[i] = i * input_stride_ * kWordBytes;
    return {threads, tiling, staging, staging.TapOffsets(), std::move(rows)};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    return ForEachTask(
        context, plan.threads, plan.tiling.count(), [&](int64_t task) {
          const Tile tile = plan.tiling[task];
          const int64_t patches = tile.rows * tile.columns;
          std::byte* memory = TileMemory(
              plan.staging.bytes() +
              patches * (input_stride_ + output_stride_) * kWordBytes);
          auto* inputs =
              reinterpret_cast<float*>(memory + plan.staging.bytes());
          float* products = inputs + patches * input_stride_;
          TransformInputs(plan, tile,
                          plan.staging.Stage(target_, context.input(0).data, {},
                                             tile, memory),
                          inputs);
          Multiply(std::span(plan.rows).first(patches), inputs, products);
          TransformOutputs(tile, products, context.output());
        });
  }

 private:
  void TransformInputs(const Plan& plan, const Tile& tile,
                       const std::byte* staged, float* points) const {
    for (int64_t y = 0; y < tile.rows; ++y) {
      for (int64_t x = 0; x < tile.columns; ++x, points += input_stride_) {
        TransformInputPatch(target_,
                            staged + y * plan.staging.row_stride() +
                                x * plan.staging.column_stride(),
                            plan.taps.data(), weights_.channels, points);
      }
    }
  }

  void Multiply(std::span<const int64_t> rows, const float* inputs,
                float* products) const {
    constexpr int64_t kOneRun[] = {0};
    filter_.Multiply(
        filter_.panels(),
        {reinterpret_cast<const std::byte*>(inputs), rows, kOneRun},
        reinterpret_cast<std::byte*>(products), output_stride_,
        reference::ActivationRange(Activation::kNone));
  }

  void TransformOutputs(const Tile& tile, const float* points,
                        const TensorView& output) const {
    const int64_t height = output.dims[1];
    const int64_t width = output.dims[2];
    const int64_t channels = weights_.outputs;
    for (int64_t row = tile.y; row < tile.y + tile.rows; ++row) {
      for (int64_t column = tile.x; column < tile.x + tile.columns;
           ++column, points += output_stride_) {
        const int64_t y = row * kPatchOutputs;
        const int64_t x = column * kPatchOutputs;
        TransformOutputPatch(
            target_, points,
            {.data = output.as<float>() +
                     ((tile.image * height + y) * width + x) * channels,
             .row_stride = width * channels,
             .rows = std::min<int64_t>(kPatchOutputs, height - y),
             .columns = std::min<int64_t>(kPatchOutputs, width - x),
             .channels = channels,
             .min = clamp_.min,
             .max = clamp_.max});
      }
    }
  }

  Target target_;
  Weights weights_;
  PackedFilter filter_;
  reference::FloatRange clamp_;
  int64_t input_stride_;
  int64_t output_stride_;
};

}  // namespace

bool SuitsWinograd(const NodeView& node, const Weights& weights) {
  const auto is_dense = [](const WindowAxis& axis) {
    return axis.stride == 1 && axis.dilation == 1;
  };
  const Shape& output = node.output().shape;
  if (!weights.is_float() || weights.height != kTaps ||
      weights.width != kTaps || weights.groups != 1 ||
      std::min(weights.channels, weights.outputs) < kLeastChannels ||
      !output.has_rank() ||
      !std::ranges::all_of(node.attrs<ConvAttributes>().window.axes,
                           is_dense)) {
    return false;
  }
  // An image of open size is taken to be large.
  constexpr int64_t kLarge = 64;
  const int64_t height = output[1].value_or(kLarge);
  const int64_t width = output[2].value_or(kLarge);
  const int64_t patches =
      DivideUp(height, kPatchOutputs) * DivideUp(width, kPatchOutputs);
  const bool half_filled =
      2 * height * width >= patches * kPatchOutputs * kPatchOutputs;
  return half_filled &&
         patches >= (HasLargeFilter(weights) ? kLeastPatchesOfLargeFilter
                                             : kLeastPatches);
}

std::unique_ptr<Kernel> MakeWinogradLayer(const NodeView& node,
                                          const Weights& weights,
                                          Target target) {
  return MakeKernel(WinogradLayer(node, weights, target));
}

}  // namespace assay::cpu
