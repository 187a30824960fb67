// Convolution and fully connected layers as matrix products. A task stages one
// tile of pixels, multiplies it by some panels of weights, and finishes the
// sums while they are in cache.

#include <algorithm>
#include <span>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/byte_words.h"
#include "backends/cpu/layers.h"
#include "backends/cpu/packed_filter.h"
#include "backends/cpu/staging.h"
#include "backends/cpu/tiled_product.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/layer_parameters.h"

namespace assay::cpu {
namespace {

// What a tile's input and output should take, to stay in the first-level cache.
constexpr int64_t kTileBytes = 24 << 10;
// Each tile reads all weights, so it has more pixels if they come from afar.
constexpr int64_t kSmallFilterBytes = 64 << 10;
constexpr int64_t kLeastPixels = 48;
constexpr int64_t kLeastPixelsOfLargeFilter = 240;

// Bounds the memory for a tile's sums.
constexpr int64_t kMaxPanelsInTask = 64;

bool JoinsTaps(const NodeView& node, const Weights& weights) {
  return weights.width > 1 && weights.groups == 1 &&
         SlidingWindowOf(node).axes[kX].dilation == 1;
}

class GemmLayer {
 public:
  struct Plan {
    int threads;
    TiledProduct product;
    // The tasks that share one tile, and the panels of each.
    int64_t parts;
    int64_t panels_in_part;
    int64_t pixels;
    bool streams_images;
  };

  GemmLayer(const NodeView& node, const Weights& weights, Target target)
      : target_(target),
        weights_(weights),
        has_residual_(reference::HasResidual(node)),
        arithmetic_(MakeArithmetic(node, weights, target,
                                   FastestWord(weights, target))),
        filter_(target, weights, arithmetic_->traits(),
                JoinsTaps(node, weights)) {}

  size_t ScratchBytes(const Operands& operands) const {
    return arithmetic_->ScratchBytes(operands);
  }

  Plan MakePlan(const Operands& operands, int available_threads) const {
    Window window = WindowOf(weights_, operands);
    if (window.z.is_identity() && window.y.is_identity() &&
        window.x.is_identity() &&
        (window.batch == 1 || !arithmetic_->traits().varies_by_image)) {
      window = WindowOverRows(window.output_pixels(), window.channels);
    }
    const int threads =
        ThreadsFor(filter_.work() * window.output_pixels(), available_threads);
    const int64_t panels = std::ssize(filter_.panels());
    const int64_t image_bytes =
        static_cast<int64_t>(operands.input(kLayerInput).byte_size() +
                             operands.output().byte_size());
    const bool splits_filter =
        SplitsFilter(window.output_pixels(), image_bytes, threads);
    const int64_t panels_in_part =
        EqualPart(panels, kMaxPanelsInTask, splits_filter ? threads : 1);

    return {.threads = threads,
            .product =
                TiledProduct(window, filter_, operands.input(kLayerInput).dtype,
                             TilePixels(window), splits_filter ? 1 : threads),
            .parts = DivideUp(panels, panels_in_part),
            .panels_in_part = panels_in_part,
            .pixels = window.output_pixels(),
            .streams_images = weights_.is_float() &&
                              filter_.bytes() <= kCachedBytes &&
                              image_bytes > kCachedBytes};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const int64_t tiles = plan.product.tiling.count();
    arithmetic_->Prepare(context);
    return ForEachTask(
        context, plan.threads, plan.parts * tiles, [&](int64_t task) {
          const auto rest = std::span(filter_.panels())
                                .subspan(task / tiles * plan.panels_in_part);
          RunTile(
              plan, plan.product.tiling[task % tiles],
              rest.first(std::min<size_t>(rest.size(), plan.panels_in_part)),
              context);
        });
  }

 private:
  // Threads split either the pixels or the filter, and each reads all of the
  // other. With the pixels, each also finds what it wrote in the layer before.
  bool SplitsFilter(int64_t pixels, int64_t image_bytes, int threads) const {
    constexpr int64_t kFewPixels = 12;
    const std::vector<Panel>& panels = filter_.panels();
    if (std::ssize(panels) < threads) return false;
    const int64_t largest_share =
        DivideUp(std::ssize(panels), threads) * panels[0].columns;
    const bool is_even = 8 * largest_share * threads <= 9 * weights_.outputs;
    return pixels < kFewPixels * threads ||
           (is_even && filter_.bytes() > image_bytes);
  }

  int64_t PixelBytes(const Window& window) const {
    return window.channels * ElementBytes(filter_.word());
  }

  int64_t TilePixels(const Window& window) const {
    return std::max(kTileBytes / (window.fresh_pixels() * PixelBytes(window) +
                                  arithmetic_->SumBytes(weights_.outputs)),
                    filter_.bytes() <= kSmallFilterBytes
                        ? kLeastPixels
                        : kLeastPixelsOfLargeFilter);
  }

  // Once the first tile has brought the weights into the cache, it is large
  // float images that come from afar.
  Upcoming UpcomingAfter(const Plan& plan, const Tile& tile,
                         const Operands& operands) const {
    if (tile.first_pixel == 0 || !plan.streams_images) return {};
    const int64_t pixels = tile.rows * tile.columns;
    const auto next = [&](const TensorView& tensor) {
      return PartsOf(tensor, tile.first_pixel + pixels, pixels, plan.pixels);
    };
    const ByteSpan input = next(operands.input(kLayerInput));
    const ByteSpan output = next(operands.output());
    if (has_residual_) return {next(operands.input(kLayerResidual)), output};
    return InHalves(input.size() > output.size() ? input : output);
  }

  void RunTile(const Plan& plan, const Tile& tile,
               std::span<const Panel> panels,
               const KernelContext& context) const {
    const Staging& staging = plan.product.staging;
    const int64_t first_column = panels.front().first_column;
    const OutputBlock block = {
        .image = tile.image,
        .first = tile.first_pixel * weights_.outputs + first_column,
        .rows = tile.rows * tile.columns,
        .width =
            panels.back().first_column + panels.back().columns - first_column,
        .stride = weights_.outputs};
    std::byte* memory =
        TileMemory(staging.bytes() + arithmetic_->SumBytes(block.size()));
    std::byte* sums = memory + staging.bytes();
    for (int plane = 0; plane < arithmetic_->traits().planes; ++plane) {
      const LayerInput input = arithmetic_->Input(context, tile.image, plane);
      filter_.Multiply(
          panels,
          {staging.Stage(target_, input.data, input.encoding, tile, memory),
           std::span(plan.product.rows).first(block.rows), plan.product.runs,
           UpcomingAfter(plan, tile, context)},
          arithmetic_->StoreFor(context, block, sums, plane));
    }
    arithmetic_->Finish(context, block, sums);
  }

  Target target_;
  Weights weights_;
  bool has_residual_;
  std::unique_ptr<const Arithmetic> arithmetic_;
  PackedFilter filter_;
};

}  // namespace

std::unique_ptr<Kernel> MakeGemmLayer(const NodeView& node,
                                      const Weights& weights, Target target) {
  return MakeKernel(GemmLayer(node, weights, target));
}

}  // namespace assay::cpu
