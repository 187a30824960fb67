#include "validator/ir/attributes/sampling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/region_pooling.h"
#include "backends/reference/resample_taps.h"
#include "backends/reference/store_number.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

// From [-1, 1] to pixels. The precision of T decides which pixel is nearest.
template <typename T>
double ToPixels(T coordinate, int64_t extent, bool align_corners) {
  return align_corners ? (coordinate + 1) / 2 * (extent - 1)
                       : ((coordinate + 1) * extent - 1) / 2;
}

// The pixel that stands in for any `index`, or -1 for a zero.
int64_t PaddedIndex(const GridAttributes& options, int64_t index,
                    int64_t extent) {
  if (index >= 0 && index < extent) return index;
  if (options.padding == GridAttributes::kZeros) return -1;
  if (options.padding == GridAttributes::kBorder || extent == 1)
    return std::clamp<int64_t>(index, 0, extent - 1);
  // The mirrors are at -1 and 1, so an edge pixel is repeated unless they pass
  // through it.
  const int64_t repeated = options.align_corners ? 0 : 1;
  const int64_t period = 2 * (extent - 1 + repeated);
  const int64_t phase = (index % period + period) % period;
  return phase < extent ? phase : period - repeated - phase;
}

// The pixels around one point of a grid.
class PointTaps {
 public:
  explicit PointTaps(const Operands& operands)
      : options_(operands.attrs<GridAttributes>()),
        extents_(std::span(operands.input(0).dims).subspan(2)),
        grid_(operands.input(1)) {}

  // The most memory that Find() takes.
  int64_t Bytes() const {
    int64_t bytes = 2 * sizeof(Tap);
    for (const int64_t extent : extents_) bytes *= std::min<int64_t>(extent, 4);
    return bytes;
  }

  // Indices are offsets within a channel.
  std::span<const Tap> Find(int64_t point) {
    taps_ = {{0, 1}};
    int64_t coordinate = (point + 1) * extents_.size();
    for (const int64_t extent : extents_) {
      FindAlongAxis(Position(--coordinate, extent), extent);
      outer_taps_.swap(taps_);
      taps_.clear();
      for (const Tap& outer : outer_taps_) {
        for (const Tap& own : axis_taps_) {
          taps_.push_back(
              {outer.index * extent + own.index, outer.weight * own.weight});
        }
      }
    }
    return taps_;
  }

 private:
  double Position(int64_t coordinate, int64_t extent) const {
    const bool align = options_.align_corners;
    const double position =
        grid_.dtype == DataType::kFloat64
            ? ToPixels(Load<double>(grid_, coordinate), extent, align)
            : ToPixels(Load<float>(grid_, coordinate), extent, align);
    // Far outside any image, and still an int64.
    constexpr double kFar = 0x1p52;
    return std::isnan(position) ? -kFar : std::clamp(position, -kFar, kFar);
  }

  void FindAlongAxis(double position, int64_t extent) {
    axis_taps_.clear();
    if (options_.filter == GridAttributes::kNearest)
      return Add(static_cast<int64_t>(std::nearbyint(position)), 1.0, extent);
    const bool cubic = options_.filter == GridAttributes::kCubic;
    const int64_t radius = cubic ? 2 : 1;
    const auto below = static_cast<int64_t>(std::floor(position));
    for (int64_t i = below - radius + 1; i <= below + radius; ++i) {
      const double distance = std::abs(i - position);
      Add(i, cubic ? CubicWeight(distance, -0.75) : 1 - distance, extent);
    }
  }

  // Merges taps of one pixel, so that a point has no more taps than a channel
  // has pixels.
  void Add(int64_t index, double weight, int64_t extent) {
    const int64_t pixel = PaddedIndex(options_, index, extent);
    if (pixel < 0) return;
    const auto same = std::ranges::find(axis_taps_, pixel, &Tap::index);
    if (same == axis_taps_.end()) return axis_taps_.push_back({pixel, weight});
    same->weight += weight;
  }

  const GridAttributes& options_;
  std::span<const int64_t> extents_;
  const TensorView& grid_;
  std::vector<Tap> axis_taps_;
  std::vector<Tap> outer_taps_;
  std::vector<Tap> taps_;
};

absl::Status RunGridSample(KernelContext& context) {
  const TensorView& image = context.input(0);
  const TensorView& output = context.output();
  const int64_t channels = image.dims[1];
  const int64_t pixels = Product(std::span(image.dims).subspan(2));
  const int64_t points = Product(std::span(output.dims).subspan(2));
  PointTaps finder(context);
  RETURN_IF_ERROR(ChargeTemporary(context, finder.Bytes()));
  for (int64_t batch = 0; batch < image.dims[0]; ++batch) {
    for (int64_t point = 0; point < points; ++point) {
      if (point % 64 == 0) RETURN_IF_ERROR(context.CheckRunning());
      const std::span<const Tap> taps = finder.Find(batch * points + point);
      for (int64_t plane = batch * channels; plane < (batch + 1) * channels;
           ++plane) {
        double sum = 0;
        for (const Tap& tap : taps)
          sum += tap.weight * Load<double>(image, plane * pixels + tap.index);
        StoreNumber(output, plane * points + point, sum);
      }
    }
  }
  return absl::OkStatus();
}

absl::Status SupportsGridSample(const NodeView& node) {
  const DataType type = node.output().dtype;
  if ((kFloatTypes | kIntegerTypes | TypeSet{DataType::kBool}).contains(type))
    return absl::OkStatus();
  return Decline("it does not sample %s", TypeName(type));
}

// Where the middle of a pixel lies in [-1, 1].
double ToCoordinate(int64_t pixel, int64_t extent, bool align_corners) {
  if (!align_corners) return (2.0 * pixel + 1) / extent - 1;
  // A lone pixel is both corners. ONNX Runtime takes it for the last.
  return extent == 1 ? 1 : 2.0 * pixel / (extent - 1) - 1;
}

absl::Status RunAffineGrid(KernelContext& context) {
  const bool align = context.attrs<GridAttributes>().align_corners;
  const TensorView& grid = context.output();
  const int64_t axes = grid.dims.back();
  for (int64_t point = 0, points = grid.count() / axes; point < points;
       ++point) {
    // The innermost first, and then a 1 for the translation.
    std::array<double, 4> position = {1, 1, 1, 1};
    int64_t rest = point;
    for (int64_t i = 0; i < axes; ++i) {
      const int64_t extent = grid.dims[axes - i];
      position[i] = ToCoordinate(rest % extent, extent, align);
      rest /= extent;
    }
    for (int64_t row = 0; row < axes; ++row) {
      const int64_t first = (rest * axes + row) * (axes + 1);
      double sum = 0;
      for (int64_t i = 0; i <= axes; ++i)
        sum += Load<double>(context.input(0), first + i) * position[i];
      Store(grid, point * axes + row, sum);
    }
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kGridSample, HalvesWidened<RunGridSample>, SupportsGridSample},
    {OpKind::kAffineGrid, RunAffineGrid},
    {OpKind::kRoiAlign, HalvesWidened<RunRoiAlign>},
    {OpKind::kRoiPool, HalvesWidened<RunRoiPool>},
};

}  // namespace

std::span<const KernelEntry> SamplingKernels() { return kKernels; }

}  // namespace assay::reference
