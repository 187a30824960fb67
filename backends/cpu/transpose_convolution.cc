// With a stride of s, every s-th output of a transposed convolution reads the
// same few taps. So it is an ordinary convolution with a smaller filter, each
// of whose pixels holds a block of s by s outputs.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/byte_words.h"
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
constexpr int64_t kManyOutputs = 16;

// Of a filter's source, whose groups may lie along its input channels.
int64_t SourceIndex(const NodeView& node, const Weights& weights,
                    int64_t output, int64_t tap) {
  if (node.attrs<ConvAttributes>().filter_layout !=
      FilterLayout::kInputOutputSpatial) {
    return weights.Index(output, tap);
  }
  const int64_t group_outputs = weights.outputs / weights.groups;
  return weights.Index(output % group_outputs, tap,
                       output / group_outputs * weights.channels);
}

// The filter for some columns of one row of each block, from its output `first`
// on. It leaves out the first taps of the window if no weight meets them.
struct BlockFilter {
  bool SharesRowWith(const BlockFilter& other) const {
    return first[kZ] == other.first[kZ] && first[kY] == other.first[kY];
  }

  Sizes first;
  Sizes skipped;
  PackedFilter packed;
};

BlockFilter PackBlock(const NodeView& node, const Weights& weights,
                      const Arithmetic::Traits& traits, Sizes first,
                      int64_t columns, Target target) {
  const std::vector<WindowAxis> axes = SlidingWindowOf(node).axes;
  Sizes taps;
  Sizes skipped;
  for (const Along axis : {kZ, kY, kX}) {
    const int64_t size = weights.sizes()[axis];
    taps[axis] = DivideUp(size - first[axis], axes[axis].stride);
    skipped[axis] = DivideUp(size, axes[axis].stride) - taps[axis];
  }
  // Later inputs meet earlier taps.
  const auto source_tap = [&](Along axis, int64_t tap) {
    return (taps[axis] - 1 - tap % taps[axis]) * axes[axis].stride +
           first[axis];
  };
  Weights block = {
      .dtype = weights.is_float() ? DataType::kFloat32 : DataType::kInt32,
      .outputs = columns * weights.outputs,
      .depth = taps[kZ],
      .height = taps[kY],
      .width = taps[kX],
      .channels = weights.channels,
      .tap_stride = weights.channels};
  block.output_stride = block.taps() * weights.channels;
  if (weights.groups > 1) {
    block.passes = columns;
    block.groups = block.passes * weights.groups;
  }
  // The bits of floats, or integers less their zero point.
  std::vector<int32_t> data(block.outputs * block.output_stride);
  std::vector<int32_t> biases(block.outputs);
  for (int64_t output = 0; output < block.outputs; ++output) {
    const int64_t channel = output % weights.outputs;
    biases[output] = weights.Bias<int32_t>(channel);
    for (int64_t tap = 0; tap < block.taps(); ++tap) {
      const int64_t row = tap / block.width;
      const int64_t y = source_tap(kZ, row / block.height) * weights.height +
                        source_tap(kY, row);
      const int64_t x = source_tap(kX, tap) + output / weights.outputs;
      if (x >= weights.width) continue;
      int64_t from = SourceIndex(node, weights, channel, y * weights.width + x);
      for (int64_t c = 0; c < weights.channels;
           ++c, from += weights.channel_stride) {
        data[block.Index(output, tap, c)] =
            weights.is_float()
                ? LoadUnaligned<int32_t>(weights.data, from)
                : weights.Stored(from) - weights.ZeroPoint(channel);
      }
    }
  }
  block.data = reinterpret_cast<const std::byte*>(data.data());
  block.biases = reinterpret_cast<const std::byte*>(biases.data());
  const bool joins_taps = weights.groups == 1 && axes[kX].dilation == 1;
  return {first, skipped, {target, block, traits, joins_taps}};
}

// Block b covers the outputs from b * size - skipped on.
struct BlockAxis {
  BlockAxis(const Operands& operands, Along axis, int64_t taps) {
    const SlidingWindow window = SlidingWindowOf(operands.node());
    const int64_t input = SpatialSizes(operands.input(kLayerInput))[axis];
    outputs = SpatialSizes(operands.output())[axis];
    size = window.axes[axis].stride;
    const int64_t pad = window.PadBefore(axis, outputs, taps, input);
    skipped = pad % size;
    blocks = {.input = input,
              .output = DivideUp(outputs + skipped, size),
              .taps = DivideUp(taps, size)};
    if (blocks.taps > 1) blocks.dilation = window.axes[axis].dilation;
    blocks.pad = (blocks.taps - 1) * blocks.dilation - pad / size;
  }

  int64_t outputs;
  int64_t size;
  int64_t skipped;
  Axis blocks;
};

// With quads, a hybrid layer takes its input's zero point off by the sums of
// whole filters, and not by those of blocks.
Word WordFor(const NodeView& node, const Weights& weights, Target target) {
  return ArithmeticOf(node) == LayerArithmetic::kHybrid
             ? Word::kPair
             : FastestWord(weights, target);
}

class TransposeConvolution {
 public:
  struct Plan {
    BlockAxis z;
    BlockAxis y;
    BlockAxis x;
    int threads;
    TiledProduct product;
    // For each filter.
    std::vector<std::vector<int64_t>> runs;
  };

  TransposeConvolution(const NodeView& node, Target target)
      : target_(target),
        weights_(WeightsOf(node, 0)),
        arithmetic_(MakeArithmetic(node, weights_, target,
                                   WordFor(node, weights_, target))) {
    const std::vector<WindowAxis> axes = SlidingWindowOf(node).axes;
    // The first columns of a block have one tap more. Few outputs share their
    // vectors all the same.
    const int64_t longer =
        weights_.outputs >= kManyOutputs ? weights_.width % axes[kX].stride : 0;
    for (int64_t z = 0; z < axes[kZ].stride; ++z) {
      for (int64_t y = 0; y < axes[kY].stride; ++y) {
        const auto add = [&](int64_t x, int64_t columns) {
          filters_.push_back(PackBlock(node, weights_, arithmetic_->traits(),
                                       {z, y, x}, columns, target));
        };
        if (longer > 0) add(0, longer);
        add(longer, axes[kX].stride - longer);
      }
    }
  }

  size_t ScratchBytes(const Operands& operands) const {
    return arithmetic_->ScratchBytes(operands);
  }

  Plan MakePlan(const Operands& operands, int available_threads) const {
    const BlockAxis z(operands, kZ, weights_.depth);
    const BlockAxis y(operands, kY, weights_.height);
    const BlockAxis x(operands, kX, weights_.width);
    const Window window = {operands.output().dims[0], z.blocks, y.blocks,
                           x.blocks, weights_.groups * weights_.channels};
    const int threads =
        ThreadsFor(filters_[0].packed.work() * std::ssize(filters_) *
                       window.output_pixels(),
                   available_threads);
    const int64_t blocks = std::clamp<int64_t>(
        kSumsInTile / (x.size * weights_.outputs), 1, kBlocksInTile);
    Plan plan = {
        z, y, x, threads,
        TiledProduct(window, filters_[0].packed,
                     operands.input(kLayerInput).dtype, blocks, threads)};
    for (const BlockFilter& filter : filters_) {
      const Staging& staging = plan.product.staging;
      for (int64_t& run : plan.runs.emplace_back(filter.packed.Runs(staging)))
        run += staging.TapOffset(filter.skipped[kZ], filter.skipped[kY],
                                 filter.skipped[kX]);
    }
    return plan;
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    arithmetic_->Prepare(context);
    const Tiling& tiling = plan.product.tiling;
    return ForEachTask(
        context, plan.threads, tiling.count(),
        [&](int64_t task) { RunTile(plan, tiling[task], context); });
  }

 private:
  void RunTile(const Plan& plan, const Tile& tile,
               const KernelContext& context) const {
    const Staging& staging = plan.product.staging;
    const int planes = arithmetic_->traits().planes;
    const OutputBlock blocks = {.rows = tile.rows * tile.columns,
                                .width = plan.x.size * weights_.outputs};
    std::byte* memory = TileMemory(planes * staging.bytes() +
                                   arithmetic_->SumBytes(blocks.size()));
    std::byte* sums = memory + planes * staging.bytes();
    std::array<const std::byte*, Arithmetic::kMaxPlanes> staged;
    for (int plane = 0; plane < planes; ++plane) {
      const LayerInput input = arithmetic_->Input(context, tile.image, plane);
      staged[plane] = staging.Stage(target_, input.data, input.encoding, tile,
                                    memory + plane * staging.bytes());
    }
    for (size_t index = 0; index < filters_.size(); ++index) {
      const BlockFilter& filter = filters_[index];
      const int64_t z = tile.image % plan.z.blocks.output * plan.z.size +
                        filter.first[kZ] - plan.z.skipped;
      if (z < 0 || z >= plan.z.outputs) continue;
      for (int plane = 0; plane < planes; ++plane) {
        filter.packed.Multiply(
            filter.packed.panels(),
            {staged[plane], std::span(plan.product.rows).first(blocks.rows),
             plan.runs[index]},
            arithmetic_->StoreFor(context, blocks, sums, plane)
                .From(0, filter.first[kX] * weights_.outputs));
      }
      if (index + 1 < filters_.size() &&
          filter.SharesRowWith(filters_[index + 1]))
        continue;
      for (int64_t i = 0; i < tile.rows; ++i) {
        StoreRow(plan, tile,
                 tile.image / plan.z.blocks.output * plan.z.outputs + z,
                 (tile.y + i) * plan.y.size + filter.first[kY] - plan.y.skipped,
                 {sums + i * tile.columns * blocks.width * kWordBytes,
                  blocks.size()},
                 context);
      }
    }
  }

  // Blocks at the edges reach past the output.
  void StoreRow(const Plan& plan, const Tile& tile, int64_t image, int64_t y,
                Sums sums, const KernelContext& context) const {
    if (y < 0 || y >= plan.y.outputs) return;
    const int64_t channels = weights_.outputs;
    const int64_t start = tile.x * plan.x.size - plan.x.skipped;
    const int64_t x = std::max<int64_t>(start, 0);
    const int64_t count =
        (std::min(start + tile.columns * plan.x.size, plan.x.outputs) - x) *
        channels;
    sums.data += (x - start) * channels * kWordBytes;
    arithmetic_->Convert(
        context,
        {.image = image,
         .first =
             ((image * plan.y.outputs + y) * plan.x.outputs + x) * channels,
         .rows = 1,
         .width = count,
         .stride = count},
        sums);
  }

  Target target_;
  Weights weights_;
  std::unique_ptr<const Arithmetic> arithmetic_;
  // Row by row.
  std::vector<BlockFilter> filters_;
};

absl::Status SupportsTransposeConvolution(const NodeView& node) {
  RETURN_IF_ERROR(SupportsConvolution(node));
  const Weights weights = WeightsOf(node, 0);
  const SlidingWindow window = SlidingWindowOf(node);
  for (const Along axis : {kZ, kY, kX}) {
    const WindowAxis& along = window.axes[axis];
    if (along.stride > (along.dilation > 1 ? 1 : weights.sizes()[axis])) {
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
