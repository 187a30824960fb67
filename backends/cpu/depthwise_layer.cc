#include <algorithm>
#include <type_traits>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/layers.h"
#include "backends/cpu/simd/depthwise.h"
#include "backends/cpu/staging.h"
#include "backends/cpu/tuned_kernel.h"

namespace assay::cpu {
namespace {

// What a tile's input should take, to stay in the first-level cache.
constexpr int64_t kTileBytes = 16 << 10;
// In a smaller tile, the border that neighbours copy as well costs too much.
constexpr int64_t kLeastRows = 8;
constexpr int64_t kLeastColumns = 32;

class DepthwiseLayer {
 public:
  struct Plan {
    int threads;
    Tiling tiling;
    Staging staging;
    std::vector<int64_t> taps;
  };

  DepthwiseLayer(const NodeView& node, const Weights& weights, Target target)
      : target_(target),
        weights_(weights),
        word_(weights.is_float() ? Word::kFloat : Word::kPair),
        taps_(RoundUp(weights.taps(), kWordBytes / ElementBytes(word_))),
        table_size_(
            RoundUp(weights.outputs + kWraparound / 2, kWraparound / 2)),
        tables_(taps_ * table_size_ * ElementBytes(word_)),
        biases_(table_size_ * kWordBytes),
        arithmetic_(node, weights, word_, target) {
    weights.is_float() ? Pack<float, float>() : Pack<int16_t, int32_t>();
  }

  size_t ScratchBytes(const Operands& operands) const {
    return arithmetic_.ScratchBytes(operands);
  }

  Plan MakePlan(const Operands& operands, int available_threads) const {
    const Window window = WindowOf(weights_, operands);
    const int threads =
        ThreadsFor((taps_ + 2 * kElementWork) * operands.output().count(),
                   available_threads);
    const Tiling tiling = LimitStaging(window, ChooseTiles(window, threads),
                                       word_, Adjacent::kOutputs);
    const Staging staging(window, tiling.rows(), tiling.columns(), word_,
                          Adjacent::kOutputs);
    std::vector<int64_t> taps = staging.TapOffsets();
    // The tap that completes a pair has weights of 0.
    taps.resize(taps_);
    return {threads, tiling, staging, std::move(taps)};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const std::byte* input = arithmetic_.PrepareInput(context);
    return ForEachTask(context, plan.threads, plan.tiling.count(),
                       [&](int64_t task) {
                         RunTile(plan, plan.tiling[task], input, context);
                       });
  }

 private:
  template <typename Element, typename Sum>
  void Pack() {
    for (int64_t i = 0; i < table_size_; ++i) {
      const int64_t channel = i % weights_.outputs;
      biases_.as<Sum>()[i] = weights_.Bias<Sum>(channel);
      for (int64_t tap = 0; tap < weights_.taps(); ++tap) {
        const int64_t index = weights_.Index(channel, tap);
        tables_.as<Element>()[tap * table_size_ + i] =
            std::is_same_v<Element, float>
                ? weights_.Float(index)
                : static_cast<Element>(weights_.Integer(index));
      }
    }
  }

  Tiling ChooseTiles(const Window& window, int threads) const {
    const int64_t pixels = kTileBytes / (window.fresh_pixels() *
                                         window.channels * ElementBytes(word_));
    const int64_t height = window.y.output;
    const int64_t columns = EqualPart(
        window.x.output,
        std::max(kLeastColumns, pixels / std::min(height, kLeastRows)),
        height < threads ? threads : 1);
    const int64_t rows =
        std::max<int64_t>(pixels / columns / kLeastRows, 1) * kLeastRows;
    return {window, std::min(rows, DivideUp(height, threads)), columns};
  }

  void RunTile(const Plan& plan, const Tile& tile, const std::byte* input,
               const KernelContext& context) const {
    const int64_t channels = weights_.outputs;
    const int64_t width = tile.columns * channels;
    const int64_t output_stride = context.output().dims[2] * channels;
    const int64_t first_output = tile.first_pixel * channels;
    const bool in_place = arithmetic_.is_float();

    std::byte* memory = TileMemory(
        plan.staging.bytes() + (in_place ? 0 : tile.rows * width * kWordBytes));
    std::byte* sums = in_place
                          ? context.output().data + first_output * sizeof(float)
                          : memory + plan.staging.bytes();
    Depthwise(
        target_, word_,
        {.input = plan.staging.Stage(
             target_, input, arithmetic_.InputEncoding(context, tile.image),
             tile, memory),
         .input_stride = plan.staging.row_stride(),
         .taps = plan.taps,
         .rows = tile.rows,
         .width = width,
         .weights = tables_.as(),
         .biases = biases_.as(),
         .channels = channels,
         .table_size = table_size_,
         .output = sums,
         .output_stride = in_place ? output_stride : width,
         .min = arithmetic_.clamp().min,
         .max = arithmetic_.clamp().max});
    if (in_place) return;
    arithmetic_.Finish(context, reinterpret_cast<const int32_t*>(sums),
                       {.image = tile.image,
                        .first = first_output,
                        .rows = tile.rows,
                        .width = width,
                        .stride = output_stride});
  }

  Target target_;
  Weights weights_;
  Word word_;
  int64_t taps_;
  int64_t table_size_;
  AlignedBytes tables_;
  AlignedBytes biases_;
  Arithmetic arithmetic_;
};

}  // namespace

std::unique_ptr<Kernel> MakeDepthwiseLayer(const NodeView& node,
                                           const Weights& weights,
                                           Target target) {
  return MakeKernel(DepthwiseLayer(node, weights, target));
}

}  // namespace assay::cpu
