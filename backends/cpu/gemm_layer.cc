// Convolution and fully connected layers as matrix products. A task stages one
// tile of pixels, multiplies it by some panels of weights, and finishes the
// sums while they are in cache.

#include <algorithm>
#include <span>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/bytes.h"
#include "backends/cpu/layers.h"
#include "backends/cpu/packed_filter.h"
#include "backends/cpu/staging.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ir/attributes/convolution.h"

namespace assay::cpu {
namespace {

// What a tile's input and output should take, to stay in the first-level cache.
constexpr int64_t kTileBytes = 24 << 10;
// Each tile reads all weights, so it has more pixels if they come from afar.
constexpr int64_t kSmallFilterBytes = 64 << 10;
constexpr int64_t kLeastPixels = 48;
constexpr int64_t kLeastPixelsOfLargeFilter = 240;
// The heights of all microkernels divide this.
constexpr int64_t kWholeMicrotiles = 24;
// Bounds the memory for a tile's sums.
constexpr int64_t kMaxPanelsInTask = 64;

bool JoinsTaps(const NodeView& node, const Weights& weights) {
  return weights.width > 1 && weights.groups == 1 &&
         node.attrs<ConvAttributes>().window.axes[1].dilation == 1;
}

// A hybrid layer's zero points are known only when it runs.
int32_t InputOffset(const NodeView& node) {
  return ArithmeticOf(node) == LayerArithmetic::kQuantized
             ? EncodingOf(node.input(kLayerInput)).zero_point
             : 0;
}

// Tiles are whole rows or part of one row, so their outputs are contiguous.
Tiling ContiguousTiles(const Window& window, int64_t pixels, int threads) {
  if (window.batch % threads == 0) threads = 1;
  if (window.x.output <= pixels && window.y.output >= threads) {
    return {window,
            EqualPart(window.y.output, pixels / window.x.output, threads),
            window.x.output};
  }
  const int64_t columns = EqualPart(window.x.output, pixels,
                                    window.y.output < threads ? threads : 1);
  return {window, 1,
          columns > 3 * kWholeMicrotiles ? RoundUp(columns, kWholeMicrotiles)
                                         : columns};
}

class GemmLayer {
 public:
  struct Plan {
    int threads;
    Tiling tiling;
    Staging staging;
    // The tasks that share one tile, and the panels of each.
    int64_t parts;
    int64_t panels_in_part;
    std::vector<int64_t> rows;
    std::vector<int64_t> runs;
  };

  GemmLayer(const NodeView& node, const Weights& weights, Target target)
      : target_(target),
        weights_(weights),
        filter_(target, weights, JoinsTaps(node, weights), InputOffset(node)),
        arithmetic_(node, weights, filter_.word(), target) {}

  size_t ScratchBytes(const Operands& operands) const {
    return arithmetic_.ScratchBytes(operands);
  }

  Plan MakePlan(const Operands& operands, int available_threads) const {
    Window window = WindowOf(weights_, operands);
    if (window.y.is_identity() && window.x.is_identity() &&
        (window.batch == 1 || !arithmetic_.varies_by_image())) {
      window = WindowOverRows(window.output_pixels(), window.channels);
    }
    const int threads = ThreadsFor(Work(window), available_threads);
    // Threads share whichever operand is the smaller.
    const int64_t panels = std::ssize(filter_.panels());
    const bool splits_filter =
        panels >= threads &&
        filter_.bytes() > window.input_pixels() * PixelBytes(window);
    const int64_t panels_in_part =
        EqualPart(panels, kMaxPanelsInTask, splits_filter ? threads : 1);

    const Tiling tiling =
        LimitStaging(window,
                     ContiguousTiles(window, TilePixels(window),
                                     splits_filter ? 1 : threads),
                     filter_.word(), filter_.adjacent());
    Staging staging(window, tiling.rows(), tiling.columns(), filter_.word(),
                    filter_.adjacent());
    staging.AvoidCopy();
    return {.threads = threads,
            .tiling = tiling,
            .staging = staging,
            .parts = DivideUp(panels, panels_in_part),
            .panels_in_part = panels_in_part,
            .rows = staging.PixelOffsets(),
            .runs = filter_.Runs(staging)};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const int64_t tiles = plan.tiling.count();
    const std::byte* input = arithmetic_.PrepareInput(context);
    return ForEachTask(
        context, plan.threads, plan.parts * tiles, [&](int64_t task) {
          const auto rest = std::span(filter_.panels())
                                .subspan(task / tiles * plan.panels_in_part);
          RunTile(
              plan, plan.tiling[task % tiles],
              rest.first(std::min<size_t>(rest.size(), plan.panels_in_part)),
              input, context);
        });
  }

 private:
  double Work(const Window& window) const {
    const double depth =
        static_cast<double>(filter_.bytes()) / kWordBytes / weights_.outputs;
    return (depth + kElementWork) * weights_.outputs * window.output_pixels();
  }

  int64_t PixelBytes(const Window& window) const {
    return window.channels * ElementBytes(filter_.word());
  }

  int64_t TilePixels(const Window& window) const {
    const int64_t read = std::min(window.y.stride, window.y.taps) *
                         std::min(window.x.stride, window.x.taps);
    return std::max(
        kTileBytes /
            (read * PixelBytes(window) + weights_.outputs * kWordBytes),
        filter_.bytes() <= kSmallFilterBytes ? kLeastPixels
                                             : kLeastPixelsOfLargeFilter);
  }

  void RunTile(const Plan& plan, const Tile& tile,
               std::span<const Panel> panels, const std::byte* input,
               const KernelContext& context) const {
    const int64_t pixels = tile.rows * tile.columns;
    const int64_t first_column = panels.front().first_column;
    const int64_t columns =
        panels.back().first_column + panels.back().columns - first_column;
    const int64_t first_output =
        tile.first_pixel * weights_.outputs + first_column;
    const bool in_place = arithmetic_.is_float();

    std::byte* memory = TileMemory(
        plan.staging.bytes() + (in_place ? 0 : pixels * columns * kWordBytes));
    const std::byte* staged = plan.staging.Stage(
        target_, input, arithmetic_.InputEncoding(context, tile.image), tile,
        memory);
    std::byte* sums = in_place
                          ? context.output().data + first_output * sizeof(float)
                          : memory + plan.staging.bytes();
    for (const Panel& panel : panels) {
      Gemm(target_, filter_.word(),
           {.input = staged + panel.input_offset,
            .rows = std::span(plan.rows).first(pixels),
            .runs = plan.runs,
            .run_words = filter_.run_words(),
            .panel = filter_.WeightsOf(panel),
            .columns = panel.columns,
            .output = sums + (panel.first_column - first_column) * kWordBytes,
            .output_stride = in_place ? weights_.outputs : columns,
            .min = arithmetic_.clamp().min,
            .max = arithmetic_.clamp().max});
    }
    if (in_place) return;
    arithmetic_.Finish(context, reinterpret_cast<const int32_t*>(sums),
                       {.image = tile.image,
                        .first = first_output,
                        .rows = pixels,
                        .width = columns,
                        .stride = weights_.outputs});
  }

  Target target_;
  Weights weights_;
  PackedFilter filter_;
  Arithmetic arithmetic_;
};

}  // namespace

std::unique_ptr<Kernel> MakeGemmLayer(const NodeView& node,
                                      const Weights& weights, Target target) {
  return MakeKernel(GemmLayer(node, weights, target));
}

}  // namespace assay::cpu
