// 3x3 and 5x5 float convolution by Winograd's algorithm. Between the
// transforms, it is a 1x1 convolution over patches, with a group for each
// point. What the taps along z read counts as further channels.

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/layers.h"
#include "backends/cpu/packed_filter.h"
#include "backends/cpu/patches.h"
#include "backends/cpu/simd/winograd.h"
#include "backends/cpu/tuned_kernel.h"

namespace assay::cpu {
namespace {

constexpr int64_t kLine = kTensorAlignment / sizeof(float);

// The outputs whose products are computed and transformed together.
constexpr int64_t kSliceOutputs = 64;

// Each tile reads all weights, so it has many patches if those come from afar.
constexpr int64_t kPatchesOfLargeFilter = 48;

// What `tap` adds to `point` along one axis. The points are those of
// simd/winograd.cc.
double FilterFactor(PatchShape shape, int point, int tap) {
  constexpr double kStridedFactors[5][3] = {
      {1, 0, 0}, {1, 0, 1}, {0, 0, 1}, {0, 1, 0}, {0, 1, 0}};
  if (shape.stride == 2) return kStridedFactors[point][tap];
  constexpr double kPoints[] = {0, 1, -1, 2, -2};
  constexpr double kScalesOfFour[] = {1, 1. / 2, 1. / 2};
  constexpr double kScalesOfSix[] = {1. / 4, -1. / 6, -1. / 6, 1. / 24,
                                     1. / 24};
  if (point == shape.inputs - 1) return tap == shape.taps() - 1 ? 1 : 0;
  double factor =
      shape.inputs == 4 ? kScalesOfFour[point] : kScalesOfSix[point];
  for (int i = 0; i < tap; ++i) factor *= kPoints[point];
  return factor;
}

// Sums a row of `channels` floats for each tap into that of one point.
void TransformAxis(PatchShape shape, int point, const float* rows,
                   int64_t channels, float* to) {
  std::fill_n(to, channels, 0);
  for (int tap = 0; tap < shape.taps(); ++tap, rows += channels) {
    const auto factor = static_cast<float>(FilterFactor(shape, point, tap));
    if (factor == 0) continue;
    for (int64_t c = 0; c < channels; ++c) to[c] += factor * rows[c];
  }
}

PackedFilter TransformSlice(Target target, PatchShape shape,
                            const Weights& weights, int64_t first) {
  const int64_t outputs = std::min(kSliceOutputs, weights.outputs - first);
  const int64_t channels = weights.depth * weights.channels;
  const int taps = shape.taps();
  std::vector<float> points(shape.points() * outputs * channels);
  std::vector<float> biases(shape.points() * outputs);
  std::vector<float> filter(taps * taps * channels);
  std::vector<float> row(taps * channels);
  for (int64_t output = 0; output < outputs; ++output) {
    for (int64_t tap = 0; tap < weights.taps(); ++tap) {
      float* to = &filter[tap % (taps * taps) * channels +
                          tap / (taps * taps) * weights.channels];
      for (int64_t c = 0; c < weights.channels; ++c)
        to[c] = weights.Float(weights.Index(first + output, tap, c));
    }
    for (int y = 0; y < shape.inputs; ++y) {
      TransformAxis(shape, y, filter.data(), taps * channels, row.data());
      for (int x = 0; x < shape.inputs; ++x) {
        TransformAxis(
            shape, x, row.data(), channels,
            &points[((y * shape.inputs + x) * outputs + output) * channels]);
      }
    }
    // The point (1, 1) goes into every output with a factor of 1.
    biases[(shape.inputs + 1) * outputs + output] =
        weights.Bias<float>(first + output);
  }
  const Weights transformed = {
      .data = reinterpret_cast<const std::byte*>(points.data()),
      .biases = reinterpret_cast<const std::byte*>(biases.data()),
      .outputs = shape.points() * outputs,
      .channels = channels,
      .groups = shape.points(),
      .output_stride = channels};
  return {target, transformed, {.word = Word::kFloat}, /*joins_taps=*/false};
}

// In floats. The extra cache line keeps patches out of each other's cache sets.
int64_t PatchStride(PatchShape shape, int64_t channels) {
  return RoundUp(shape.points() * channels, kLine) + kLine;
}

class WinogradLayer {
 public:
  // A tile is a run of patches, which may span several images.
  struct Plan {
    int threads;
    PatchGrid grid;
    int64_t slices_in_task;
    bool has_large_filter;
    // The offset of each of a tile's patches.
    std::vector<int64_t> rows;
  };

  WinogradLayer(const NodeView& node, const Weights& weights, PatchShape shape,
                Target target)
      : target_(target),
        weights_(weights),
        shape_(shape),
        arithmetic_(MakeArithmetic(node, weights, target, Word::kFloat)),
        zeros_(weights.channels),
        input_stride_(PatchStride(shape, weights.depth * weights.channels)),
        output_stride_(
            PatchStride(shape, std::min(weights.outputs, kSliceOutputs))) {
    for (int64_t first = 0; first < weights.outputs; first += kSliceOutputs)
      slices_.push_back(TransformSlice(target, shape, weights, first));
  }

  Plan MakePlan(const Operands& operands, int available_threads) const {
    Plan plan = {.grid = {WindowOf(weights_, operands), shape_}};
    const int64_t slices = std::ssize(slices_);
    plan.threads = ThreadsFor(slices_[0].work() * slices * plan.grid.count(),
                              available_threads);
    plan.has_large_filter = slices_[0].bytes() * slices > kCachedBytes;
    const bool splits_filter = plan.has_large_filter &&
                               slices >= plan.threads &&
                               plan.grid.count() <= kPatchesOfLargeFilter;
    plan.slices_in_task =
        splits_filter ? DivideUp(slices, plan.threads) : slices;
    plan.rows.resize(TilePatches(plan, splits_filter ? 1 : plan.threads));
    for (size_t i = 0; i < plan.rows.size(); ++i)
      plan.rows[i] = i * input_stride_ * kWordBytes;
    return plan;
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    const int64_t patches = plan.grid.count();
    const int64_t size = std::ssize(plan.rows);
    const int64_t tiles = DivideUp(patches, size);
    const int64_t parts = DivideUp(std::ssize(slices_), plan.slices_in_task);
    return ForEachTask(context, plan.threads, parts * tiles, [&](int64_t task) {
      const int64_t first = task % tiles * size;
      RunTile(plan, first, std::min(size, patches - first),
              task / tiles * plan.slices_in_task, context);
    });
  }

 private:
  int64_t TilePatches(const Plan& plan, int threads) const {
    // What a tile's points should take, and the most that they may.
    constexpr int64_t kTileBytes = 120 << 10;
    constexpr int64_t kMaxTileBytes = 8 << 20;
    const int64_t patch_bytes = (input_stride_ + output_stride_) * kWordBytes;
    if (plan.has_large_filter) {
      return EqualPart(
          plan.grid.count(),
          std::min(kPatchesOfLargeFilter, kMaxTileBytes / patch_bytes),
          threads);
    }
    // Whole microtiles.
    const int64_t unit = weights_.outputs < kSliceOutputs ? 8 : 12;
    const int64_t most =
        std::max<int64_t>(kTileBytes / patch_bytes / unit, 1) * unit;
    return std::min(RoundUp(EqualPart(plan.grid.count(), most, threads), unit),
                    plan.grid.count());
  }

  // The rows of input and output that the next row of patches starts on. The
  // first tile fetches weights instead, as all do if those leave the cache.
  static Upcoming UpcomingAfter(const Plan& plan, int64_t first,
                                int64_t patches, const Operands& operands) {
    if (first == 0 || plan.has_large_filter) return {};
    const int64_t total = plan.grid.count();
    const int64_t below = first + plan.grid.across();
    return {
        PartsOf(operands.input(kLayerInput), below + patches, patches, total),
        PartsOf(operands.output(), below, patches, total)};
  }

  void RunTile(const Plan& plan, int64_t first, int64_t patches,
               int64_t first_slice, const KernelContext& context) const {
    constexpr int64_t kOneRun[] = {0};
    const int64_t points_bytes =
        patches * (input_stride_ + output_stride_) * kWordBytes;
    std::byte* memory = TileMemory(
        points_bytes + arithmetic_->SumBytes(shape_.points() * kSliceOutputs));
    auto* inputs = reinterpret_cast<float*>(memory);
    float* products = inputs + patches * input_stride_;
    plan.grid.ForEach(first, patches, [&](int64_t i, Corner corner) {
      const int64_t channels = weights_.channels;
      for (int64_t z = 0; z < weights_.depth; ++z) {
        const auto pixels = plan.grid.PixelsOf(
            corner, z, context.input(kLayerInput).as<const float>(),
            zeros_.data());
        TransformInputPatch(target_, shape_, pixels.data(), channels,
                            inputs + i * input_stride_ + z * channels,
                            weights_.depth * channels);
      }
    });

    const int64_t end =
        std::min(first_slice + plan.slices_in_task, std::ssize(slices_));
    for (int64_t slice = first_slice; slice < end; ++slice) {
      slices_[slice].Multiply(
          slices_[slice].panels(),
          {memory, std::span(plan.rows).first(patches), kOneRun,
           slice == 0 ? UpcomingAfter(plan, first, patches, context)
                      : Upcoming()},
          {products, output_stride_});
      plan.grid.ForEach(first, patches, [&](int64_t i, Corner corner) {
        StorePatch(*arithmetic_, context,
                   plan.grid.OutputsOf(corner, slice * kSliceOutputs,
                                       kSliceOutputs, weights_.outputs),
                   memory + points_bytes, [&](const OutputPatch& patch) {
                     TransformOutputPatch(target_, shape_,
                                          products + i * output_stride_,
                                          patch.channels, patch);
                   });
      });
    }
  }

  Target target_;
  Weights weights_;
  PatchShape shape_;
  std::unique_ptr<const Arithmetic> arithmetic_;
  std::vector<PackedFilter> slices_;
  // A pixel of padding.
  std::vector<float> zeros_;
  int64_t input_stride_;
  int64_t output_stride_;
};

// Roughly what a layer takes for an image, in multiply-adds.
double CostOf(const Weights& weights, int64_t points, double patches,
              bool transforms) {
  // Of one float on its way through a transform, and of one from main memory.
  constexpr double kTransformCost = 10;
  constexpr double kFetchCost = 9;
  const double filter = static_cast<double>(points) * weights.depth *
                        weights.channels * RoundUp(weights.outputs, kLine / 2);
  const bool is_cached = filter * kWordBytes <= kCachedBytes;
  const double products =
      filter * (is_cached ? patches : std::max(patches, kFetchCost));
  const int64_t transformed = weights.depth * RoundUp(weights.channels, kLine) +
                              RoundUp(weights.outputs, kLine);
  return products +
         (transforms ? kTransformCost * patches * points * transformed : 0);
}

}  // namespace

std::optional<PatchShape> BestPatchShape(const NodeView& node,
                                         const Weights& weights) {
  constexpr PatchShape kShapes[] = {{4, 2}, {6, 4}, {6, 2}, {5, 2, 2}};
  // Less is not worth the memory for the larger weights.
  constexpr double kLeastGain = 1.2;
  const std::vector<WindowAxis> axes = SlidingWindowOf(node).axes;
  if (!weights.is_float() || weights.height != weights.width ||
      weights.groups != 1 || weights.outputs < kLine / 2 ||
      axes[kY].stride != axes[kX].stride) {
    return std::nullopt;
  }
  std::optional<PatchShape> best;
  double least = CostOf(weights, weights.height * weights.width,
                        PatchesInItem(node, 1), false) /
                 kLeastGain;
  for (const PatchShape shape : kShapes) {
    const double cost = CostOf(weights, shape.points(),
                               PatchesInItem(node, shape.outputs), true);
    if (shape.taps() != weights.height || shape.stride != axes[kY].stride ||
        cost >= least)
      continue;
    best = shape;
    least = cost;
  }
  return best;
}

std::unique_ptr<Kernel> MakeWinogradLayer(const NodeView& node,
                                          const Weights& weights,
                                          PatchShape shape, Target target) {
  return MakeKernel(WinogradLayer(node, weights, shape, target));
}

}  // namespace assay::cpu
