// Maximum pools that also give indices, which keep the model's own layout.

#include <algorithm>
#include <limits>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/cpu/window.h"
#include "validator/ir/attributes/pooling.h"

namespace assay::cpu {
namespace {

// Outputs of one row, which share the loops over the window.
constexpr int64_t kColumnsInTask = 256;

struct IndexedPoolLayer {
  struct Plan {
    int threads;
    Window window;
    // Each channel counts as an image.
    Tiling tiling;
  };

  static Plan MakePlan(const Operands& operands, int threads) {
    const auto& attrs = operands.attrs<PoolAttributes>();
    Window window = WindowOf(
        WithThreeAxes(attrs.window.WithRank(std::ssize(attrs.extents))),
        WithThreeAxes(attrs.extents), operands);
    window.batch *= window.channels;
    const int64_t columns = EqualPart(window.x.output, kColumnsInTask);
    return {ThreadsFor(kElementWork * operands.input(0).count(), threads),
            window, Tiling(window, kColumnsInTask / columns, columns)};
  }

  static absl::Status Run(const Plan& plan, KernelContext& context) {
    return ForEachTask(context, plan.threads, plan.tiling.count(),
                       [&](int64_t task) {
                         const Tile tile = plan.tiling[task];
                         for (int64_t row = 0; row < tile.rows; ++row)
                           PoolRow(plan.window, tile, row, context);
                       });
  }

  static void PoolRow(const Window& window, const Tile& tile, int64_t row,
                      const Operands& operands) {
    const auto& [batch, z, y, x, channels] = window;
    const Axis::Taps slices = z.TapsInside(tile.image % z.output);
    const Axis::Taps rows = y.TapsInside(tile.y + row);
    const int64_t first_slice =
        tile.image / z.output * z.input + slices.position;
    const auto* input = operands.input(0).as<const float>();
    const int64_t first_output = tile.first_pixel + row * x.output;
    float* largest = operands.output(0).as<float>() + first_output;
    int64_t* indices = operands.output(1).as<int64_t>() + first_output;
    std::fill_n(largest, tile.columns, std::numeric_limits<float>::lowest());
    std::fill_n(indices, tile.columns, -1);
    // Backwards, so that the first of equal elements is the last to win.
    for (int64_t slice = slices.count; slice-- > 0;) {
      for (int64_t line = rows.count; line-- > 0;) {
        const int64_t start = ((first_slice + slice * z.dilation) * y.input +
                               rows.position + line * y.dilation) *
                              x.input;
        for (int64_t tap = x.taps; tap-- > 0;) {
          // The outputs whose tap reads no padding, as if they were taps.
          const Axis::Taps inside =
              Axis{.input = x.input,
                   .taps = tile.columns,
                   .dilation = x.stride,
                   .pad = x.pad - tile.x * x.stride - tap * x.dilation}
                  .TapsInside(0);
          Contend(input, start + inside.position, x.stride, inside.count,
                  largest + inside.first, indices + inside.first);
        }
      }
    }
  }

  // Without a branch, since which element wins is hard to predict.
  static void Contend(const float* input, int64_t index, int64_t stride,
                      int64_t count, float* largest, int64_t* indices) {
    for (int64_t i = 0; i < count; ++i, index += stride) {
      const int64_t wins = -static_cast<int64_t>(input[index] >= largest[i]);
      indices[i] ^= (indices[i] ^ index) & wins;
      largest[i] = std::max(largest[i], input[index]);
    }
  }
};

absl::Status SupportsIndexedPool(const NodeView& node) {
  // It goes through all of a row's taps, padding or not.
  constexpr int64_t kMostTaps = 64;
  const auto& attrs = node.attrs<PoolAttributes>();
  if (node.output_count() != 2 || attrs.column_major_indices ||
      node.output().dtype != DataType::kFloat32 ||
      attrs.window.layout != Layout::kChannelsFirst || attrs.window.crops() ||
      attrs.global() || attrs.extents.size() > Sizes().size() ||
      std::ranges::max(attrs.extents) > kMostTaps)
    return Decline("it takes only small windows of float32, with indices");
  return absl::OkStatus();
}

std::unique_ptr<Kernel> CompileIndexedPool(const NodeView& /*node*/,
                                           Target /*target*/) {
  return MakeKernel(IndexedPoolLayer());
}

}  // namespace

const KernelEntry kIndexedPoolKernel = {OpKind::kPool, SupportsIndexedPool,
                                        CompileIndexedPool};

}  // namespace assay::cpu
