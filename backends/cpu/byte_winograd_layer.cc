// 8-bit 3x3 convolution by Winograd's algorithm, for processors without VNNI.
// The points of a filter would take eight times its memory, and longer to fetch
// than to compute. So each tile makes them anew.

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/layers.h"
#include "backends/cpu/patches.h"
#include "backends/cpu/simd/byte_winograd.h"
#include "backends/cpu/tuned_kernel.h"

namespace assay::cpu {
namespace {

constexpr int64_t kPoints = kBytePatch.points();
// The outputs whose products are computed and transformed together.
constexpr int64_t kPanelOutputs = 16;
// So many share the cost of the filter's points.
constexpr int64_t kPatchesInTile = PatchOrder::kMostPatches;
// Bounds a tile's memory.
constexpr int64_t kMaxChannels = 2048;

int64_t PatchBytes(int64_t words) {
  return PatchStride(kBytePatch, words) * kWordBytes;
}

class ByteWinogradLayer {
 public:
  // A tile is a run of patches, which may span several images.
  struct Plan {
    int threads;
    PatchGrid grid;
    int64_t panels_in_task;
    // The offset of each of a tile's patches.
    std::vector<int64_t> rows;
  };

  ByteWinogradLayer(const NodeView& node, const Weights& weights, Target target)
      : target_(target),
        weights_(weights),
        arithmetic_(MakeArithmetic(node, weights, target, Word::kPair)),
        pairs_(DivideUp(weights.channels, 2)),
        panels_(DivideUp(weights.outputs, kPanelOutputs)),
        packed_(AlignedBytes::Lasting(panels_ * PanelBytes())),
        zero_points_(2 * panels_ * kPanelOutputs),
        biases_(panels_ * kPanelOutputs) {
    for (int64_t output = 0; output < weights.outputs; ++output) Pack(output);
  }

  size_t ScratchBytes(const Operands& operands) const {
    return arithmetic_->ScratchBytes(operands);
  }

  Plan MakePlan(const Operands& operands, int available_threads) const {
    Plan plan = {.grid = {WindowOf(weights_, operands), kBytePatch}};
    const int64_t patches = plan.grid.count();
    plan.threads = ThreadsFor(
        (pairs_ + kElementWork) * kPoints * weights_.outputs * patches,
        available_threads);
    // Threads repeat the transforms of either the input or the filter.
    const bool splits_filter = patches <= kPatchesInTile &&
                               2 * patches < weights_.outputs &&
                               panels_ >= plan.threads;
    plan.panels_in_task = DivideUp(panels_, splits_filter ? plan.threads : 1);
    plan.rows.resize(
        EqualPart(patches, kPatchesInTile, splits_filter ? 1 : plan.threads));
    for (int64_t i = 0; i < std::ssize(plan.rows); ++i)
      plan.rows[i] = i * PatchBytes(pairs_);
    return plan;
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const int64_t size = std::ssize(plan.rows);
    const int64_t tiles = DivideUp(plan.grid.count(), size);
    const int64_t parts = DivideUp(panels_, plan.panels_in_task);
    arithmetic_->Prepare(context);
    return ForEachTask(context, plan.threads, parts * tiles, [&](int64_t task) {
      const int64_t first = task % tiles * size;
      RunTile(plan, first, std::min(size, plan.grid.count() - first),
              task / tiles * plan.panels_in_task, context);
    });
  }

 private:
  struct TileBuffers {
    std::byte* inputs;
    std::byte* products;
    // One row of a panel's points, and before that a pixel of padding.
    std::byte* filter;
    std::byte* sums;
  };

  int64_t PanelBytes() const {
    return pairs_ * kBytePatchTaps * kPanelOutputs * 2;
  }
  int64_t PointBytes() const { return pairs_ * kPanelOutputs * kWordBytes; }

  // An odd channel is paired with real zeros.
  void Pack(int64_t output) {
    const int32_t middle = weights_.dtype == DataType::kUint8 ? 128 : 0;
    const int32_t zero_point = weights_.ZeroPoint(output);
    zero_points_[2 * output] = zero_points_[2 * output + 1] =
        static_cast<int16_t>(zero_point - middle);
    biases_[output] = weights_.Bias<int32_t>(output);
    int8_t* column = packed_.as<int8_t>() +
                     output / kPanelOutputs * PanelBytes() +
                     output % kPanelOutputs * 2;
    for (int64_t tap = 0; tap < kBytePatchTaps; ++tap) {
      for (int64_t c = 0; c < 2 * pairs_; ++c) {
        const int32_t stored =
            c < weights_.channels
                ? weights_.Stored(weights_.Index(output, tap, c))
                : zero_point;
        column[(c / 2 * kBytePatchTaps + tap) * kPanelOutputs * 2 + c % 2] =
            static_cast<int8_t>(stored - middle);
      }
    }
  }

  TileBuffers BuffersFor(int64_t patches) const {
    const int64_t products = patches * PatchBytes(pairs_);
    const int64_t filter = products + patches * PatchBytes(kPanelOutputs);
    const int64_t sums = filter + kBytePatch.inputs * PointBytes();
    std::byte* memory =
        TileMemory(sums + arithmetic_->SumBytes(kPoints * kPanelOutputs));
    return {memory, memory + products, memory + filter, memory + sums};
  }

  void RunTile(const Plan& plan, int64_t first, int64_t patches,
               int64_t first_panel, const KernelContext& context) const {
    const TileBuffers buffers = BuffersFor(patches);
    const PatchOrder order(plan.grid, first, patches);
    TransformInputs(plan, first, patches, order, buffers, context);
    const int64_t end = std::min(first_panel + plan.panels_in_task, panels_);
    for (int64_t panel = first_panel; panel < end; ++panel) {
      const int64_t channel = panel * kPanelOutputs;
      Multiply(panel, plan.rows, order, buffers);
      plan.grid.ForEach(first, patches, [&](int64_t i, Corner corner) {
        const auto* products = reinterpret_cast<const int32_t*>(
            buffers.products + order.Place(i) * PatchBytes(kPanelOutputs));
        StorePatch(*arithmetic_, context,
                   plan.grid.OutputsOf(corner, channel, kPanelOutputs,
                                       weights_.outputs),
                   buffers.sums, [&](const OutputPatch& patch) {
                     TransformProductPatch(target_, products, kPanelOutputs,
                                           &biases_[channel], patch);
                   });
      });
    }
  }

  void TransformInputs(const Plan& plan, int64_t first, int64_t patches,
                       const PatchOrder& order, const TileBuffers& buffers,
                       const KernelContext& context) const {
    auto* padding = reinterpret_cast<uint8_t*>(buffers.filter);
    int64_t image = -1;
    LayerInput input;
    plan.grid.ForEach(first, patches, [&](int64_t i, Corner corner) {
      if (corner.image != image) {
        image = corner.image;
        input = arithmetic_->Input(context, image, 0);
        std::memset(padding, input.encoding.zero_point ^ input.encoding.flip,
                    weights_.channels);
      }
      const auto pixels = plan.grid.PixelsOf<uint8_t>(
          corner, {}, reinterpret_cast<const uint8_t*>(input.data), padding);
      TransformBytePatch(target_, pixels.data(), input.encoding,
                         weights_.channels,
                         reinterpret_cast<int16_t*>(buffers.inputs +
                                                    plan.rows[order.Place(i)]),
                         2 * pairs_);
    });
  }

  void Multiply(int64_t panel, std::span<const int64_t> rows,
                const PatchOrder& order, const TileBuffers& buffers) const {
    const BytePanel filter = {
        .width = kPanelOutputs,
        .pairs = pairs_,
        .weights = packed_.as<int8_t>() + panel * PanelBytes(),
        .zero_points = &zero_points_[2 * panel * kPanelOutputs]};
    // Each point fetches its share of the next panel.
    const ByteSpan next(packed_.as() + (panel + 1) % panels_ * PanelBytes(),
                        PanelBytes());
    const size_t share = next.size() / kPoints;
    GemmTask task = {
        .runs = kOneRun,
        .run_words = pairs_,
        .columns = std::min(
            kPanelOutputs,
            PanelWidth(target_, weights_.outputs - panel * kPanelOutputs)),
        .weights_stride = kPanelOutputs,
        .store = {.stride = PatchStride(kBytePatch, kPanelOutputs)}};
    for (int point = 0; point < kPoints; ++point) {
      const int column = point % kBytePatch.inputs;
      if (column == 0) {
        TransformFilterRow(target_, filter, point / kBytePatch.inputs,
                           reinterpret_cast<int16_t*>(buffers.filter));
      }
      const auto [first, count] = order.Needing(point);
      task.rows = rows.subspan(first, count);
      task.input = buffers.inputs + point * pairs_ * kWordBytes;
      task.weights = buffers.filter + column * PointBytes();
      task.upcoming = InHalves(next.subspan(point * share, share));
      task.store.output = buffers.products + first * PatchBytes(kPanelOutputs) +
                          point * kPanelOutputs * kWordBytes;
      Gemm(target_, Word::kPair, task);
    }
  }

  Target target_;
  Weights weights_;
  std::unique_ptr<const Arithmetic> arithmetic_;
  int64_t pairs_;
  int64_t panels_;
  // A BytePanel's weights for each panel.
  AlignedBytes packed_;
  std::vector<int16_t> zero_points_;
  std::vector<int32_t> biases_;
};

// Whatever the input and its zero point are.
bool IsExactInPatches(const Weights& weights) {
  for (int64_t output = 0; output < weights.outputs; ++output) {
    const int32_t zero_point = weights.ZeroPoint(output);
    int64_t positive = 0;
    int64_t negative = 0;
    int32_t largest = 0;
    for (int64_t tap = 0; tap < weights.taps(); ++tap) {
      for (int64_t c = 0; c < weights.channels; ++c) {
        const int32_t weight =
            weights.Stored(weights.Index(output, tap, c)) - zero_point;
        positive += std::max(weight, 0);
        negative += std::max(-weight, 0);
        largest = std::max(largest, std::abs(weight));
      }
    }
    if (largest > kMaxPatchWeight ||
        UINT8_MAX * std::max(positive, negative) > kMaxPatchSum)
      return false;
  }
  return true;
}

// Both in operations on a lane of int16.
bool GainsFromPatches(const NodeView& node, const Weights& weights) {
  constexpr double kFilterCost = 200;
  constexpr double kInputCost = 300;
  constexpr double kOutputCost = 800;
  const auto channels = static_cast<double>(weights.channels);
  const auto outputs = static_cast<double>(RoundUp(weights.outputs, 8));
  const double patches = PatchesInItem(node, kBytePatch.outputs);
  const double in_patches =
      channels * outputs * (2 * kPoints * patches + kFilterCost) +
      patches * (kInputCost * std::max(channels, 16.) + kOutputCost * outputs);
  // Products of quads take three operations where pairs take four.
  return in_patches <
         1.5 * kBytePatchTaps * channels * outputs * PatchesInItem(node, 1);
}

}  // namespace

bool SuitsBytePatches(const NodeView& node, const Weights& weights,
                      Target target) {
  const std::vector<WindowAxis> axes = SlidingWindowOf(node).axes;
  return target != Target::kAvx512Vnni &&
         MaxPanelColumns(target) >= kPanelOutputs && !weights.is_float() &&
         node.input(kLayerInput).dtype != DataType::kInt16 &&
         weights.sizes() == Sizes{1, 3, 3} && weights.groups == 1 &&
         axes[kY].stride == 1 && axes[kX].stride == 1 &&
         weights.channels <= kMaxChannels && GainsFromPatches(node, weights) &&
         IsExactInPatches(weights);
}

std::unique_ptr<Kernel> MakeByteWinogradLayer(const NodeView& node,
                                              const Weights& weights,
                                              Target target) {
  return MakeKernel(ByteWinogradLayer(node, weights, target));
}

}  // namespace assay::cpu
