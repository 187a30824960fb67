// A dilated float convolution that leaves out the taps in the padding, which on
// a small image are most. It cuts the output into blocks whose pixels have the
// same taps inside, and adds up a product for each of those.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/layers.h"
#include "backends/cpu/packed_filter.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/layer_parameters.h"

namespace assay::cpu {
namespace {

// Their input stays in cache while all panels of a tap pass.
constexpr int64_t kPixelsInBlock = 96;
// Bounds the memory for a block's sums.
constexpr int64_t kPanelsInTask = 16;

// Outputs along an axis that have the same taps inside. `taps` are the first's.
struct Stretch {
  int64_t first;
  int64_t count;
  Axis::Taps taps;
};

std::vector<Stretch> StretchesOf(const Axis& axis) {
  std::vector<Stretch> stretches;
  for (int64_t output = 0; output < axis.output; ++output) {
    const Axis::Taps taps = axis.TapsInside(output);
    if (stretches.empty() || stretches.back().count == kPixelsInBlock ||
        stretches.back().taps.first != taps.first ||
        stretches.back().taps.count != taps.count)
      stretches.push_back({output, 0, taps});
    ++stretches.back().count;
  }
  return stretches;
}

class ClippedLayer {
 public:
  struct Block {
    Stretch y;
    Stretch x;
  };
  struct Plan {
    int threads;
    Window window;
    // Of one image.
    std::vector<Block> blocks;
  };

  ClippedLayer(const NodeView& node, const Weights& weights, Target target)
      : weights_(weights),
        clamp_(reference::LayerClamp(node)),
        arithmetic_(MakeArithmetic(node, weights, target, Word::kFloat)),
        filter_(target, weights, arithmetic_->traits(), /*joins_taps=*/false) {}

  Plan MakePlan(const Operands& operands, int threads) const {
    const Window window = WindowOf(weights_, operands);
    Plan plan = {ThreadsFor(filter_.work() * window.output_pixels(), threads),
                 window};
    const std::vector<Stretch> across = StretchesOf(window.x);
    for (const Stretch& y : StretchesOf(window.y)) {
      for (const Stretch& x : across) {
        const int64_t rows = EqualPart(y.count, kPixelsInBlock / x.count);
        for (int64_t row = 0; row < y.count; row += rows) {
          Stretch part = {y.first + row, std::min(rows, y.count - row), y.taps};
          part.taps.position += row;
          plan.blocks.push_back({part, x});
        }
      }
    }
    return plan;
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const std::span panels = filter_.panels();
    const int64_t parts = DivideUp(std::ssize(panels), kPanelsInTask);
    const int64_t blocks = std::ssize(plan.blocks);
    return ForEachTask(
        context, plan.threads, plan.window.batch * blocks * parts,
        [&](int64_t task) {
          const auto rest = panels.subspan(task % parts * kPanelsInTask);
          RunBlock(plan.window, task / parts / blocks,
                   plan.blocks[task / parts % blocks],
                   rest.first(std::min<size_t>(rest.size(), kPanelsInTask)),
                   context);
        });
  }

 private:
  void RunBlock(const Window& window, int64_t image, const Block& block,
                std::span<const Panel> panels,
                const KernelContext& context) const {
    const auto& [y, x] = block;
    const int64_t first_column = panels.front().first_column;
    const int64_t width =
        panels.back().first_column + panels.back().columns - first_column;
    std::byte* sums = TileMemory(y.count * x.count * width * kWordBytes);
    AddTaps(window, block,
            context.input(kLayerInput).data +
                image * window.y.input * window.x.input * PixelBytes(window),
            panels, {sums, width});
    for (int64_t row = 0; row < y.count; ++row) {
      const int64_t pixel =
          (image * window.y.output + y.first + row) * window.x.output + x.first;
      arithmetic_->Convert(context,
                           {.image = image,
                            .first = pixel * weights_.outputs + first_column,
                            .rows = x.count,
                            .width = width,
                            .stride = weights_.outputs},
                           {sums + row * x.count * width * kWordBytes});
    }
  }

  void AddTaps(const Window& window, const Block& block, const std::byte* image,
               std::span<const Panel> panels, SumStore store) const {
    const auto& [y, x] = block;
    const auto offset = [&](int64_t row, int64_t column) {
      return (row * window.x.input + column) * PixelBytes(window);
    };
    std::array<int64_t, kPixelsInBlock> pixels;
    for (int64_t i = 0; i < y.count * x.count; ++i)
      pixels[i] =
          offset(y.taps.position + i / x.count, x.taps.position + i % x.count);
    const int64_t taps = y.taps.count * x.taps.count;
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t row = tap / x.taps.count;
      const int64_t column = tap % x.taps.count;
      const int64_t run =
          offset(row * window.y.dilation, column * window.x.dilation);
      if (tap == taps - 1) {
        store.min = clamp_.min;
        store.max = clamp_.max;
      }
      filter_.Multiply(panels,
                       {.data = image,
                        .rows = std::span(pixels).first(y.count * x.count),
                        .runs = {&run, 1},
                        .first_run = (y.taps.first + row) * window.x.taps +
                                     x.taps.first + column,
                        .adds_biases = tap == 0},
                       store);
      store.residual = static_cast<const float*>(store.output);
      store.residual_stride = store.stride;
    }
  }

  static int64_t PixelBytes(const Window& window) {
    return window.channels * kWordBytes;
  }

  Weights weights_;
  reference::FloatRange clamp_;
  std::unique_ptr<const Arithmetic> arithmetic_;
  PackedFilter filter_;
};

}  // namespace

std::optional<double> ClippedShare(const NodeView& node,
                                   const Weights& weights) {
  // More does not repay the passes over the sums, and nor do fewer channels.
  constexpr double kMostShare = 0.8;
  constexpr int64_t kLeastChannels = 32;
  const Shape& output = node.output().shape;
  if (!weights.is_float() || reference::HasResidual(node) ||
      output.rank() != 4 || weights.channels < kLeastChannels)
    return std::nullopt;
  const SlidingWindow window = SlidingWindowOf(node);
  double share = 1;
  for (const Along axis : {kY, kX}) {
    const WindowAxis& along = window.axes[axis];
    const int64_t side = weights.sizes()[axis] / 2;
    const Dim reach = Dim(side) * along.dilation;
    // With the middle tap on its own pixel, no output is left without a tap.
    if (weights.sizes()[axis] % 2 == 0 || along.stride != 1 ||
        along.dilation == 1 ||
        !(window.same_padding ||
          (reach.is(along.pad_before) && reach.is(along.pad_after))))
      return std::nullopt;
    const double step =
        static_cast<double>(along.dilation) /
        std::max<int64_t>(output[axis].value_or(kOpenExtent), 1);
    double taps = 1;
    for (int64_t tap = 1; tap <= side; ++tap)
      taps += 2 * std::max(1 - tap * step, 0.0);
    share *= taps / weights.sizes()[axis];
  }
  return share <= kMostShare ? std::optional(share) : std::nullopt;
}

std::unique_ptr<Kernel> MakeClippedLayer(const NodeView& node,
                                         const Weights& weights,
                                         Target target) {
  return MakeKernel(ClippedLayer(node, weights, target));
}

}  // namespace assay::cpu
