// Convolutions with one input and one output channel in each group.

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/byte_words.h"
#include "backends/cpu/layers.h"
#include "backends/cpu/simd/depthwise.h"
#include "backends/cpu/staging.h"
#include "backends/cpu/tuned_kernel.h"

namespace assay::cpu {
namespace {

constexpr int64_t kWordsInVector = kMaxVectorBytes / kWordBytes;

// The tables of a DepthwiseFilter. As in a stacked Staging, the elements of a
// word are taps that lie under each other.
class DepthwiseTables {
 public:
  DepthwiseTables(const Weights& weights, const Arithmetic::Traits& traits)
      : channels_(weights.outputs),
        table_size_(RoundUp(channels_ + kWordsInVector, kWordsInVector)),
        taps_(DivideUp(weights.depth * weights.height,
                       ElementsInWord(traits.word)) *
              weights.width),
        tables_((1 + taps_) * table_size_ * kWordBytes) {
    switch (traits.word) {
      case Word::kFloat:
        Pack<float, float>(weights, 0);
        break;
      case Word::kPair:
        Pack<int16_t, uint32_t>(weights, 0);
        break;
      case Word::kQuad:
        Pack<int8_t, uint32_t>(weights, traits.input_offset);
        break;
    }
  }

  // From a tap on.
  DepthwiseFilter filter(int64_t tap = 0) const {
    return {.weights = tables_.as() + (1 + tap) * table_size_ * kWordBytes,
            .biases = tables_.as(),
            .channels = channels_,
            .table_size = table_size_};
  }

  int ThreadsFor(const Operands& operands, int available) const {
    return cpu::ThreadsFor((taps_ + kElementWork) * operands.output().count(),
                           available);
  }

 private:
  template <typename Element, typename Sum>
  void Pack(const Weights& weights, int32_t input_offset) {
    constexpr int64_t kPerWord = kWordBytes / sizeof(Element);
    for (int64_t i = 0; i < table_size_; ++i) {
      const int64_t channel = i % channels_;
      Sum bias = weights.Bias<Sum>(channel);
      for (int64_t tap = 0; tap < weights.taps(); ++tap) {
        const int64_t y = tap / weights.width;
        const int64_t table =
            1 + y / kPerWord * weights.width + tap % weights.width;
        Element& packed =
            tables_.as<Element>()[(table * table_size_ + i) * kPerWord +
                                  y % kPerWord];
        const int64_t index = weights.Index(channel, tap);
        if constexpr (std::is_same_v<Element, float>) {
          packed = weights.Float(index);
        } else {
          packed = static_cast<Element>(weights.Stored(index) -
                                        weights.ZeroPoint(channel));
          bias -= packed * input_offset;
        }
      }
      tables_.as<Sum>()[i] = bias;
    }
  }

  int64_t channels_;
  int64_t table_size_;
  int64_t taps_;
  AlignedBytes tables_;
};

// Stages its input, and so takes any type and window.
class StagedLayer {
 public:
  struct Plan {
    int threads;
    Tiling tiling;
    Staging staging;
    std::vector<int64_t> taps;
    // The pixels in a run of a DepthwiseTask.
    int64_t group;
  };

  StagedLayer(const NodeView& node, const Weights& weights, Target target)
      : target_(target),
        weights_(weights),
        arithmetic_(MakeArithmetic(node, weights, target,
                                   WordWithoutSpills(weights, target))),
        tables_(weights, arithmetic_->traits()) {}

  size_t ScratchBytes(const Operands& operands) const {
    return arithmetic_->ScratchBytes(operands);
  }

  Plan MakePlan(const Operands& operands, int available_threads) const {
    const Window window = WindowOf(weights_, operands);
    const int threads = tables_.ThreadsFor(operands, available_threads);
    // Few channels fill whole vectors only if pixels are taken in groups. For
    // that, a stride is undone while staging, which is slow.
    const bool is_dense =
        window.x.dilation == 1 && window.x.stride <= window.x.taps;
    const bool groups =
        !is_dense ||
        window.channels <
            (window.x.stride == 1 ? 3 * kWordsInVector : kWordsInVector / 2);
    const int64_t group =
        groups && window.channels < 3 * kWordsInVector
            ? kWordsInVector / std::gcd(kWordsInVector, window.channels)
            : 1;
    const StagedForm form = {
        .word = arithmetic_->traits().word,
        .adjacent = groups ? Adjacent::kOutputs : Adjacent::kTaps,
        .stacks_rows = !weights_.is_float()};
    const Tiling tiling =
        LimitStaging(window, ChooseTiles(window, group, threads), form);
    const Staging staging(window, tiling.rows(), tiling.columns(), form);
    return {threads, tiling, staging, staging.TapOffsets(), group};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    arithmetic_->Prepare(context);
    return ForEachTask(
        context, plan.threads, plan.tiling.count(),
        [&](int64_t task) { RunTile(plan, plan.tiling[task], context); });
  }

 private:
  static Tiling ChooseTiles(const Window& window, int64_t group, int threads) {
    // What a tile's input should take, to stay in the first-level cache.
    constexpr int64_t kTileBytes = 20 << 10;
    // In a smaller tile, what neighbours stage as well and what the microkernel
    // sets up cost more than the second-level cache does.
    constexpr int64_t kLeastRows = 8;
    constexpr int64_t kLeastSteps = 4;
    // The microkernel works on four groups at a time.
    const int64_t step = 4 * group;
    const int64_t height = window.y.output;
    const int64_t pixels =
        kTileBytes / (std::min(window.x.stride, window.x.taps) *
                      window.channels * kWordBytes);
    const int64_t columns =
        RoundUp(EqualPart(window.x.output, std::max(kLeastSteps * step, pixels),
                          height < threads ? threads : 1),
                step);
    const int64_t rows =
        std::max(pixels / std::min(columns, window.x.output), kLeastRows);
    return {window, EqualPart(height, rows, threads), columns};
  }

  void RunTile(const Plan& plan, const Tile& tile,
               const KernelContext& context) const {
    const int64_t channels = weights_.outputs;
    const OutputBlock block = {.image = tile.image,
                               .first = tile.first_pixel * channels,
                               .rows = tile.rows,
                               .width = tile.columns * channels,
                               .stride = plan.tiling.width() * channels};
    std::byte* memory =
        TileMemory(plan.staging.bytes() + arithmetic_->SumBytes(block.size()));
    std::byte* sums = memory + plan.staging.bytes();
    for (int plane = 0; plane < arithmetic_->traits().planes; ++plane) {
      const LayerInput input = arithmetic_->Input(context, tile.image, plane);
      SumTile(
          plan, tile,
          plan.staging.Stage(target_, input.data, input.encoding, tile, memory),
          arithmetic_->StoreFor(context, block, sums, plane));
    }
    arithmetic_->Finish(context, block, sums);
  }

  void SumTile(const Plan& plan, const Tile& tile, const std::byte* staged,
               const SumStore& store) const {
    DepthwiseTask task = {
        .filter = tables_.filter(),
        .input = staged,
        .row_stride = plan.staging.row_stride(),
        .run_stride = plan.group * plan.staging.column_stride(),
        .taps = plan.taps,
        .rows = tile.rows,
        .runs = tile.columns / plan.group,
        .width = plan.group * weights_.outputs,
        .store = store};
    if (task.runs > 0) Depthwise(target_, arithmetic_->traits().word, task);
    if (tile.columns % plan.group == 0) return;
    task.input += task.runs * task.run_stride;
    task.store = store.From(0, task.runs * task.width);
    task.runs = 1;
    task.width = tile.columns % plan.group * weights_.outputs;
    Depthwise(target_, arithmetic_->traits().word, task);
  }

  Target target_;
  Weights weights_;
  std::unique_ptr<const Arithmetic> arithmetic_;
  DepthwiseTables tables_;
};

// Reads floats where they lie, for the usual windows.
class SlidingLayer {
 public:
  struct Plan {
    int threads;
    Window window;
    Tiling tiling;
  };

  SlidingLayer(const NodeView& node, const Weights& weights, Target target)
      : target_(target),
        weights_(weights),
        stride_(SlidingWindowOf(node).axes[kX].stride),
        arithmetic_(MakeArithmetic(node, weights, target, Word::kFloat)),
        tables_(weights, arithmetic_->traits()) {}

  Plan MakePlan(const Operands& operands, int available_threads) const {
    // Bounds the memory for a tile's sums, and how long a task takes.
    constexpr int64_t kSumsInTile = 1 << 13;
    constexpr int64_t kPixelsInStep = 8;
    const Window window = WindowOf(weights_, operands);
    const int threads = tables_.ThreadsFor(operands, available_threads);
    const int64_t pixels =
        RoundUp(DivideUp(kSumsInTile, window.channels), kPixelsInStep);
    return {
        threads, window,
        Tiling(window,
               EqualPart(window.y.output, pixels / window.x.output, threads),
               pixels)};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    return ForEachTask(context, plan.threads, plan.tiling.count(),
                       [&](int64_t task) {
                         RunTile(plan.window, plan.tiling[task], context);
                       });
  }

 private:
  void RunTile(const Window& window, const Tile& tile,
               const KernelContext& context) const {
    const auto& [batch, z, y, x, channels] = window;
    const OutputBlock block = {.image = tile.image,
                               .first = tile.first_pixel * channels,
                               .rows = tile.rows * tile.columns,
                               .width = channels,
                               .stride = channels};
    std::byte* sums = TileMemory(arithmetic_->SumBytes(block.size()));
    const SumStore store = arithmetic_->StoreFor(context, block, sums, 0);
    const float* image = context.input(kLayerInput).as<const float>() +
                         tile.image * y.input * x.input * channels;
    // With a dilation, every so many outputs read every so many inputs.
    for (int64_t phase = 0; phase < std::min(x.dilation, tile.columns);
         ++phase) {
      const int64_t start = (tile.x + phase) * stride_ - x.pad;
      const int64_t first =
          std::min((start % x.dilation + x.dilation) % x.dilation, x.input);
      SlidingDepthwiseTask task = {
          .row_stride = std::min(y.dilation, y.input) * x.input * channels,
          .pixel_stride = std::min(x.dilation, x.input) * channels,
          .input_width = DivideUp(x.input - first, x.dilation),
          .taps = x.taps,
          .stride = stride_,
          .pad = (first - start) / x.dilation,
          .output_width = DivideUp(tile.columns - phase, x.dilation)};
      for (int64_t row = 0; row < tile.rows; ++row) {
        const Axis::Taps taps = y.TapsInside(tile.y + row);
        task.filter = tables_.filter(taps.first * x.taps);
        task.input = image + (taps.position * x.input + first) * channels;
        task.rows = taps.count;
        task.store = store.From(row * tile.columns + phase, 0);
        task.store.stride *= std::min(x.dilation, tile.columns);
        task.store.residual_stride = task.store.stride;
        SlideDepthwise(target_, task);
      }
    }
    arithmetic_->Finish(context, block, sums);
  }

  Target target_;
  Weights weights_;
  int64_t stride_;
  std::unique_ptr<const Arithmetic> arithmetic_;
  DepthwiseTables tables_;
};

}  // namespace

std::unique_ptr<Kernel> MakeDepthwiseLayer(const NodeView& node,
                                           const Weights& weights,
                                           Target target) {
  const WindowAxis x = SlidingWindowOf(node).axes[kX];
  if (weights.is_float() && !IsVolumetric(node) &&
      (x.dilation == 1 || x.stride == 1) &&
      CanSlideDepthwise(target, weights.width, x.stride, weights.outputs)) {
    return MakeKernel(SlidingLayer(node, weights, target));
  }
  return MakeKernel(StagedLayer(node, weights, target));
}

}  // namespace assay::cpu
