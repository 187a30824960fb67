// With a stride of s, every s-th output of a transposed convolution reads the
// same few taps. So it is an ordinary convolution with a smaller filter, each
// of whose pixels holds a block of s by s outputs.

#include <algorithm>
#include <array>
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

// The filter for some `columns` of one `row` of each block, from `column` on.
// It leaves out the first taps of the window if no weight meets them.
struct BlockFilter {
  int64_t row;
  int64_t column;
  int64_t skipped_rows;
  int64_t skipped_columns;
  PackedFilter packed;
};

BlockFilter PackBlock(const NodeView& node, const Weights& weights,
                      const Arithmetic::Traits& traits, int64_t row,
                      int64_t column, int64_t columns, Target target) {
  const std::vector<WindowAxis> axes = PlanarWindowOf(node).axes;
  Weights block = {
      .dtype = weights.is_float() ? DataType::kFloat32 : DataType::kInt32,
      .outputs = columns * weights.outputs,
      .height = DivideUp(weights.height - row, axes[0].stride),
      .width = DivideUp(weights.width - column, axes[1].stride),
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
      // Later inputs meet earlier taps.
      const int64_t y =
          (block.height - 1 - tap / block.width) * axes[0].stride + row;
      const int64_t x = (block.width - 1 - tap % block.width) * axes[1].stride +
                        column + output / weights.outputs;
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
  const bool joins_taps = weights.groups == 1 && axes[1].dilation == 1;
  return {
      .row = row,
      .column = column,
      .skipped_rows = DivideUp(weights.height, axes[0].stride) - block.height,
      .skipped_columns = DivideUp(weights.width, axes[1].stride) - block.width,
      .packed = {target, block, traits, joins_taps}};
}

// Block b covers the outputs from b * size - skipped on.
struct BlockAxis {
  BlockAxis(const Operands& operands, int axis, int64_t taps) {
    const SlidingWindow window = PlanarWindowOf(operands.node());
    const int64_t input = Planar(operands.input(kLayerInput).dims)[axis + 1];
    outputs = Planar(operands.output().dims)[axis + 1];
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

class TransposeConvolution {
 public:
  struct Plan {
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
        arithmetic_(MakeArithmetic(node, weights_, target)) {
    const std::vector<WindowAxis> axes = PlanarWindowOf(node).axes;
    // The first columns of a block have one tap more. Few outputs share their
    // vectors all the same.
    const int64_t longer =
        weights_.outputs >= kManyOutputs ? weights_.width % axes[1].stride : 0;
    for (int64_t row = 0; row < axes[0].stride; ++row) {
      const auto add = [&](int64_t column, int64_t columns) {
        filters_.push_back(PackBlock(node, weights_, arithmetic_->traits(), row,
                                     column, columns, target));
      };
      if (longer > 0) add(0, longer);
      add(longer, axes[1].stride - longer);
    }
  }

  size_t ScratchBytes(const Operands& operands) const {
    return arithmetic_->ScratchBytes(operands);
  }

  Plan MakePlan(const Operands& operands, int available_threads) const {
    const BlockAxis y(operands, 0, weights_.height);
    const BlockAxis x(operands, 1, weights_.width);
    const Window window = {operands.output().dims[0], y.blocks, x.blocks,
                           weights_.groups * weights_.channels};
    const int threads =
        ThreadsFor(filters_[0].packed.work() * std::ssize(filters_) *
                       window.output_pixels(),
                   available_threads);
    const int64_t blocks = std::clamp<int64_t>(
        kSumsInTile / (x.size * weights_.outputs), 1, kBlocksInTile);
    Plan plan = {
        y, x, threads,
        TiledProduct(window, filters_[0].packed,
                     operands.input(kLayerInput).dtype, blocks, threads)};
    for (const BlockFilter& filter : filters_) {
      const Staging& staging = plan.product.staging;
      for (int64_t& run : plan.runs.emplace_back(filter.packed.Runs(staging)))
        run += staging.TapOffset(filter.skipped_rows, filter.skipped_columns);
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
      const int64_t row = filter.row;
      for (int plane = 0; plane < planes; ++plane) {
        filter.packed.Multiply(
            filter.packed.panels(),
            {staged[plane], std::span(plan.product.rows).first(blocks.rows),
             plan.runs[index]},
            arithmetic_->StoreFor(context, blocks, sums, plane)
                .From(0, filter.column * weights_.outputs));
      }
      if (index + 1 < filters_.size() && filters_[index + 1].row == row)
        continue;
      for (int64_t i = 0; i < tile.rows; ++i) {
        StoreRow(plan, tile, (tile.y + i) * plan.y.size + row - plan.y.skipped,
                 {sums + i * tile.columns * blocks.width * kWordBytes,
                  blocks.size()},
                 context);
      }
    }
  }

  // Blocks at the edges reach past the output.
  void StoreRow(const Plan& plan, const Tile& tile, int64_t y, Sums sums,
                const KernelContext& context) const {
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
        {.image = tile.image,
         .first = ((tile.image * plan.y.outputs + y) * plan.x.outputs + x) *
                  channels,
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
  if (ArithmeticOf(node) == LayerArithmetic::kHybrid)
    return Decline("it takes no integer weights with float input");
  const Weights weights = WeightsOf(node, 0);
  const SlidingWindow window = PlanarWindowOf(node);
  for (const int axis : {0, 1}) {
    const WindowAxis& along = window.axes[axis];
    if (along.stride > (along.dilation > 1 ? 1
                        : axis == 0        ? weights.height
                                           : weights.width)) {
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
