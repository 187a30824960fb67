// With a stride of s, every s-th output of a transposed convolution reads the
// same few taps. So it is an ordinary convolution with a smaller filter, each
// of whose pixels holds a block of s by s outputs.

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/families.h"
#include "backends/cpu/packed_filter.h"
#include "backends/cpu/tiled_product.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ir/attributes/convolution.h"

namespace assay::cpu {
namespace {

// Bound a tile, in blocks and in the sums of one row of each block.
constexpr int64_t kBlocksInTile = 96;
constexpr int64_t kSumsInTile = 1 << 18;

// The filter that computes one `row` of each block.
PackedFilter PackRow(const NodeView& node, const Weights& weights, int64_t row,
                     Target target) {
  const std::vector<WindowAxis>& axes =
      node.attrs<ConvAttributes>().window.axes;
  Weights block = weights;
  block.height = DivideUp(weights.height, axes[0].stride);
  block.width = DivideUp(weights.width, axes[1].stride);
  block.outputs = axes[1].stride * weights.outputs;
  block.output_stride = block.taps() * weights.channels;

  const int64_t size = ByteSize(weights.dtype, 1);
  std::vector<std::byte> data(block.outputs * block.output_stride * size,
                              static_cast<std::byte>(weights.zero_point));
  std::vector<uint32_t> biases(block.outputs);
  for (int64_t output = 0; output < block.outputs; ++output) {
    const int64_t channel = output % weights.outputs;
    biases[output] = weights.Bias<uint32_t>(channel);
    for (int64_t tap = 0; tap < block.taps(); ++tap) {
      // Later inputs meet earlier taps.
      const int64_t y =
          (block.height - 1 - tap / block.width) * axes[0].stride + row;
      const int64_t x = (block.width - 1 - tap % block.width) * axes[1].stride +
                        output / weights.outputs;
      if (y >= weights.height || x >= weights.width) continue;
      std::memcpy(
          &data[block.Index(output, tap) * size],
          weights.data + weights.Index(channel, y * weights.width + x) * size,
          weights.channels * size);
    }
  }
  block.data = data.data();
  block.biases = reinterpret_cast<const std::byte*>(biases.data());
  return {target, block, /*joins_taps=*/true, InputOffset(node)};
}

std::vector<PackedFilter> PackRows(const NodeView& node, const Weights& weights,
                                   Target target) {
  std::vector<PackedFilter> rows;
  const int64_t count = node.attrs<ConvAttributes>().window.axes[0].stride;
  rows.reserve(count);
  for (int64_t row = 0; row < count; ++row)
    rows.push_back(PackRow(node, weights, row, target));
  return rows;
}

// Block b covers the outputs from b * size - skipped on.
struct BlockAxis {
  BlockAxis(const Operands& operands, int axis, int64_t taps) {
    const SlidingWindow& window = operands.attrs<ConvAttributes>().window;
    const int64_t input = operands.input(kLayerInput).dims[axis + 1];
    outputs = operands.output().dims[axis + 1];
    size = window.axes[axis].stride;
    const int64_t pad = window.PadBefore(axis, outputs, taps, input);
    skipped = pad % size;
    blocks = {.input = input,
              .output = DivideUp(outputs + skipped, size),
              .taps = DivideUp(taps, size),
              .pad = DivideUp(taps, size) - 1 - pad / size};
  }

  int64_t outputs;
  int64_t size;
  int64_t skipped;
  Axis blocks;
};

class TransposeConvolution {
 public:
  struct Plan {
    BlockAxis y;
    BlockAxis x;
    int threads;
    TiledProduct product;
  };

  TransposeConvolution(const NodeView& node, Target target)
      : target_(target),
        weights_(
            WeightsOf(node, node.input(kLayerWeights).shape.extents().back())),
        filters_(PackRows(node, weights_, target)),
        arithmetic_(node, weights_, filters_[0].word(), target) {}

  Plan MakePlan(const Operands& operands, int available_threads) const {
    const BlockAxis y(operands, 0, weights_.height);
    const BlockAxis x(operands, 1, weights_.width);
    const Window window = {operands.output().dims[0], y.blocks, x.blocks,
                           weights_.channels};
    const int threads =
        ThreadsFor(filters_[0].work() * y.size * window.output_pixels(),
                   available_threads);
    const int64_t blocks = std::clamp<int64_t>(
        kSumsInTile / (x.size * weights_.outputs), 1, kBlocksInTile);
    return {y, x, threads, TiledProduct(window, filters_[0], blocks, threads)};
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const Tiling& tiling = plan.product.tiling;
    return ForEachTask(
        context, plan.threads, tiling.count(),
        [&](int64_t task) { RunTile(plan, tiling[task], context); });
  }

 private:
  void RunTile(const Plan& plan, const Tile& tile,
               const KernelContext& context) const {
    const Staging& staging = plan.product.staging;
    const int64_t columns = plan.x.size * weights_.outputs;
    const int64_t blocks = tile.rows * tile.columns;
    std::byte* memory =
        TileMemory(staging.bytes() + blocks * columns * kWordBytes);
    std::byte* sums = memory + staging.bytes();
    const std::byte* staged = staging.Stage(
        target_, context.input(kLayerInput).data,
        arithmetic_.InputEncoding(context, tile.image), tile, memory);
    for (int64_t row = 0; row < plan.y.size; ++row) {
      const PackedFilter& filter = filters_[row];
      filter.Multiply(filter.panels(),
                      {staged, std::span(plan.product.rows).first(blocks),
                       plan.product.runs},
                      sums, columns, arithmetic_.clamp());
      for (int64_t i = 0; i < tile.rows; ++i) {
        StoreRow(plan, tile, (tile.y + i) * plan.y.size + row - plan.y.skipped,
                 sums + i * tile.columns * columns * kWordBytes, context);
      }
    }
  }

  // Blocks at the edges reach past the output.
  void StoreRow(const Plan& plan, const Tile& tile, int64_t y,
                const std::byte* sums, const KernelContext& context) const {
    if (y < 0 || y >= plan.y.outputs) return;
    const int64_t channels = weights_.outputs;
    const int64_t start = tile.x * plan.x.size - plan.x.skipped;
    const int64_t x = std::max<int64_t>(start, 0);
    const int64_t count =
        (std::min(start + tile.columns * plan.x.size, plan.x.outputs) - x) *
        channels;
    const int64_t first =
        ((tile.image * plan.y.outputs + y) * plan.x.outputs + x) * channels;
    sums += (x - start) * channels * kWordBytes;
    if (arithmetic_.is_float()) {
      std::memcpy(context.output().as<float>() + first, sums,
                  count * sizeof(float));
    } else {
      arithmetic_.Finish(context, reinterpret_cast<const int32_t*>(sums),
                         {.image = tile.image,
                          .first = first,
                          .rows = 1,
                          .width = count,
                          .stride = count});
    }
  }

  Target target_;
  Weights weights_;
  std::vector<PackedFilter> filters_;
  Arithmetic arithmetic_;
};

absl::Status SupportsTransposeConvolution(const NodeView& node) {
  RETURN_IF_ERROR(SupportsConvolution(node));
  if (node.attrs<ConvAttributes>().groups > 0)
    return Decline("it takes no groups, output padding or explicit padding");
  if (ArithmeticOf(node) == LayerArithmetic::kHybrid)
    return Decline("it takes no integer weights with float input");
  for (int axis = 0; axis < 2; ++axis) {
    const WindowAxis& along = node.attrs<ConvAttributes>().window.axes[axis];
    if (along.dilation != 1 ||
        along.stride > node.input(kLayerWeights).shape[axis + 1].value()) {
      return Decline("its filter leaves gaps in the output");
    }
  }
  return absl::OkStatus();
}

}  // namespace

const KernelEntry kTransposeConvolutionKernel = {OpKind::kTransposeConv,
                                                 SupportsTransposeConvolution,
                                                 Compile<TransposeConvolution>};

}  // namespace assay::cpu
