// Float convolution by Winograd's algorithm. Between the transforms, it is a
// 1x1 convolution over patches, with a group for each point.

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
constexpr int64_t kPatchesOfLargeFilter = PatchOrder::kMostPatches;

// What `tap` adds to `point` along one axis. The points are those of
// simd/winograd-inl.h.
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

// Of all sets of pixels.
int64_t PointChannels(PatchShape shape, const Weights& weights) {
  return weights.depth * shape.phases * shape.phases * weights.channels;
}

PackedFilter TransformSlice(Target target, PatchShape shape,
                            const Weights& weights, int64_t first) {
  const int64_t outputs = std::min(kSliceOutputs, weights.outputs - first);
  const int64_t channels = PointChannels(shape, weights);
  const int phases = shape.phases;
  const int taps = shape.taps();
  std::vector<float> points(shape.points() * outputs * channels);
  std::vector<float> biases(shape.points() * outputs);
  std::vector<float> filter(taps * taps * channels);
  std::vector<float> row(taps * channels);
  for (int64_t output = 0; output < outputs; ++output) {
    for (int64_t tap = 0; tap < weights.taps(); ++tap) {
      const int64_t z = tap / weights.width / weights.height;
      const int64_t y = tap / weights.width % weights.height;
      const int64_t x = tap % weights.width;
      const int64_t set = (z * phases + y % phases) * phases + x % phases;
      float* to = &filter[(y / phases * taps + x / phases) * channels +
                          set * weights.channels];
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
        input_stride_(PatchStride(shape, PointChannels(shape, weights))),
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
    const PatchOrder order = plan.has_large_filter
                                 ? PatchOrder(plan.grid, first, patches)
                                 : PatchOrder(patches);
    const int64_t points_bytes =
        patches * (input_stride_ + output_stride_) * kWordBytes;
    std::byte* memory = TileMemory(
        points_bytes + arithmetic_->SumBytes(shape_.points() * kSliceOutputs));
    auto* inputs = reinterpret_cast<float*>(memory);
    float* products = inputs + patches * input_stride_;
    plan.grid.ForEach(first, patches, [&](int64_t i, Corner corner) {
      TransformInputs(plan.grid, corner, context.input(kLayerInput),
                      inputs + order.Place(i) * input_stride_);
    });

    const int64_t end =
        std::min(first_slice + plan.slices_in_task, std::ssize(slices_));
    for (int64_t slice = first_slice; slice < end; ++slice) {
      Multiply(slices_[slice], order,
               {memory, std::span(plan.rows).first(patches), kOneRun,
                slice == 0 ? UpcomingAfter(plan, first, patches, context)
                           : Upcoming()},
               {products, output_stride_});
      plan.grid.ForEach(first, patches, [&](int64_t i, Corner corner) {
        StorePatch(*arithmetic_, context,
                   plan.grid.OutputsOf(corner, slice * kSliceOutputs,
                                       kSliceOutputs, weights_.outputs),
                   memory + points_bytes, [&](const OutputPatch& patch) {
                     TransformOutputPatch(
                         target_, shape_,
                         products + order.Place(i) * output_stride_,
                         patch.channels, patch);
                   });
      });
    }
  }

  void Multiply(const PackedFilter& slice, const PatchOrder& order,
                const PackedFilter::Input& all, const SumStore& store) const {
    const std::span<const Panel> panels = slice.panels();
    if (!order.is_sorted()) return slice.Multiply(panels, all, store);
    const size_t size = panels.size() / shape_.points();
    for (int point = 0; point < shape_.points(); ++point) {
      const auto [first, count] = order.Needing(point);
      PackedFilter::Input input = all;
      input.rows = all.rows.subspan(first, count);
      slice.Multiply(panels.subspan(point * size, size), input,
                     store.From(first, panels[point * size].first_column));
    }
  }

  void TransformInputs(const PatchGrid& grid, Corner corner,
                       const TensorView& input, float* points) const {
    const int64_t channels = weights_.channels;
    for (int64_t z = 0; z < weights_.depth; ++z) {
      for (int64_t y = 0; y < shape_.phases; ++y) {
        for (int64_t x = 0; x < shape_.phases; ++x, points += channels) {
          const auto pixels = grid.PixelsOf(
              corner, {z, y, x}, input.as<const float>(), zeros_.data());
          TransformInputPatch(target_, shape_, pixels.data(), channels, points,
                              PointChannels(shape_, weights_));
        }
      }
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

// These are roughly what a layer takes for an image, in multiply-adds.

double CostOfProducts(const Weights& weights, int64_t depth, double rows) {
  // Of one float from main memory.
  constexpr double kFetchCost = 9;
  const double filter =
      static_cast<double>(depth) * RoundUp(weights.outputs, kLine / 2);
  const bool is_cached = filter * kWordBytes <= kCachedBytes;
  return filter * (is_cached ? rows : std::max(rows, kFetchCost));
}

double CostInPatches(const NodeView& node, const Weights& weights,
                     PatchShape shape) {
  // Of one float on its way through a transform.
  constexpr double kTransformCost = 10;
  const double patches = PatchesInItem(node, shape.outputs);
  const int64_t transformed = PointChannels(shape, weights) / weights.channels *
                                  RoundUp(weights.channels, kLine) +
                              RoundUp(weights.outputs, kLine);
  return CostOfProducts(weights, shape.points() * PointChannels(shape, weights),
                        patches) +
         kTransformCost * patches * shape.points() * transformed;
}

}  // namespace

std::optional<PatchShape> BestPatchShape(const NodeView& node,
                                         const Weights& weights, double share) {
  constexpr PatchShape kShapes[] = {{4, 2},       {4, 3},       {6, 2},
                                    {6, 3},       {6, 4},       {5, 2, 2},
                                    {4, 3, 1, 2}, {6, 3, 1, 2}, {6, 4, 1, 2}};
  // Less is not worth the memory for the larger weights.
  constexpr double kLeastGain = 1.2;
  const std::vector<WindowAxis> axes = SlidingWindowOf(node).axes;
  if (!weights.is_float() || weights.height != weights.width ||
      weights.groups != 1 || weights.outputs < kLine / 2 ||
      axes[kY].stride != axes[kX].stride) {
    return std::nullopt;
  }
  std::optional<PatchShape> best;
  double least = CostOfProducts(weights, weights.taps() * weights.channels,
                                share * PatchesInItem(node, 1)) /
                 kLeastGain;
  for (const PatchShape shape : kShapes) {
    const double cost = CostInPatches(node, weights, shape);
    if (shape.taps() != DivideUp(weights.height, shape.phases) ||
        shape.stride * shape.phases != axes[kY].stride || cost >= least)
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
