#include "backends/reference/region_pooling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "backends/reference/resample_taps.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "base/saturating.h"
#include "validator/ir/attributes/sampling.h"

namespace assay::reference {
namespace {

// A region along one axis, in the image's coordinates.
struct Interval {
  double start;
  double end;
};

struct Roi {
  // Where the first channel of its image starts.
  int64_t offset;
  Interval rows;
  Interval columns;
};

// Rounds as a computation in the tensor's type would. That decides which pixels
// and how many samples a bin has.
double InTypeOf(const TensorView& tensor, double value) {
  return tensor.dtype == DataType::kFloat32 ? static_cast<float>(value) : value;
}

absl::StatusOr<Roi> ReadRoi(const Operands& operands, int64_t index) {
  const TensorView& image = operands.input(roi::kImage);
  const TensorView& regions = operands.input(roi::kRegions);
  const int64_t width = regions.dims[1];
  const double batch =
      operands.has_input(roi::kBatchIndices)
          ? Load<double>(operands.input(roi::kBatchIndices), index)
          : std::trunc(Load<double>(regions, index * width));
  if (!(batch >= 0 && batch < image.dims[0])) {
    return DataError("region %d has batch index %g, which is outside [0, %d)",
                     index, batch, image.dims[0]);
  }
  std::array<double, 4> corners;
  for (int i = 0; i < 4; ++i) {
    corners[i] =
        InTypeOf(regions, Load<double>(regions, (index + 1) * width - 4 + i) *
                              operands.attrs<RoiAttributes>().scale);
    if (!std::isfinite(static_cast<float>(corners[i])))
      return DataError("region %d has the coordinate %g", index, corners[i]);
  }
  return Roi{static_cast<int64_t>(batch) * (image.count() / image.dims[0]),
             {corners[1], corners[3]},
             {corners[0], corners[2]}};
}

// The two pixels around each sample of a region, along one axis.
class AxisSamples {
 public:
  AxisSamples(const Operands& operands, Interval interval, int axis)
      : extent_(operands.input(roi::kImage).dims[axis]),
        bins_(operands.output().dims[axis]) {
    const auto& options = operands.attrs<RoiAttributes>();
    const TensorView& regions = operands.input(roi::kRegions);
    const double shift = options.half_pixel ? 0.5 : 0;
    start_ = InTypeOf(regions, interval.start - shift);
    double size =
        InTypeOf(regions, InTypeOf(regions, interval.end - shift) - start_);
    if (!options.half_pixel) size = std::max(size, 1.0);
    bin_size_ = InTypeOf(regions, size / bins_);
    samples_ = options.samples > 0 ? options.samples
                                   : static_cast<int64_t>(std::clamp(
                                         std::ceil(bin_size_), 0.0, 0x1p60));
  }

  // What Place() takes. Saturates at a quarter of the range.
  int64_t Bytes() const {
    return SaturatingMul(SaturatingMul(bins_, samples_), 8 * sizeof(Tap)) / 4;
  }

  void Place() {
    taps_.reserve(2 * bins_ * samples_);
    for (int64_t i = 0; i < bins_ * samples_; ++i) {
      const double position = start_ + (i + 0.5) * bin_size_ / samples_;
      // Up to a pixel beyond the edge, a sample is that of the edge.
      const double inside = position >= -1 && position <= extent_ ? 1 : 0;
      const double clamped = std::clamp<double>(position, 0, extent_ - 1);
      const auto low = static_cast<int64_t>(clamped);
      taps_.push_back({low, inside * (low + 1 - clamped)});
      taps_.push_back(
          {std::min(low + 1, extent_ - 1), inside * (clamped - low)});
    }
  }

  std::span<const Tap> Bin(int64_t bin) const {
    return std::span(taps_).subspan(2 * bin * samples_, 2 * samples_);
  }

 private:
  int64_t extent_;
  int64_t bins_;
  double start_;
  double bin_size_;
  int64_t samples_;
  std::vector<Tap> taps_;
};

absl::StatusOr<double> PoolSamples(KernelContext& context, int64_t plane,
                                   std::span<const Tap> rows,
                                   std::span<const Tap> columns) {
  if (rows.empty() || columns.empty()) return 0;
  const TensorView& image = context.input(roi::kImage);
  // Enough work to be worth a look at the clock.
  const bool large = rows.size() > 64 || columns.size() > 64;
  double sum = 0;
  double largest = -INFINITY;
  for (const Tap& row : rows) {
    if (large) RETURN_IF_ERROR(context.CheckRunning());
    const int64_t start = plane + row.index * image.dims[3];
    for (const Tap& column : columns) {
      const double term = row.weight * column.weight *
                          Load<double>(image, start + column.index);
      sum += term;
      largest = std::max(largest, term);
    }
  }
  if (context.attrs<RoiAttributes>().maximum) return largest;
  return 4 * sum / rows.size() / columns.size();
}

// The whole pixels [first, end) of one bin along one axis.
std::pair<int64_t, int64_t> BinPixels(Interval interval, int64_t bin,
                                      int64_t bins, int64_t extent) {
  const double start = std::round(interval.start);
  const double size = std::max(std::round(interval.end) - start + 1, 1.0);
  // In single precision, as in Caffe and ONNX Runtime.
  const float bin_size = static_cast<float>(std::min(size, 0x1p100)) / bins;
  const auto pixel = [&](float offset) {
    return static_cast<int64_t>(std::clamp<double>(start + offset, 0, extent));
  };
  return {pixel(std::floor(bin * bin_size)),
          pixel(std::ceil((bin + 1) * bin_size))};
}

double LargestInBin(const Operands& operands, const Roi& region, int64_t plane,
                    int64_t y, int64_t x) {
  const TensorView& image = operands.input(roi::kImage);
  const Extents& bins = operands.output().dims;
  const auto [top, bottom] = BinPixels(region.rows, y, bins[2], image.dims[2]);
  const auto [left, right] =
      BinPixels(region.columns, x, bins[3], image.dims[3]);
  if (top >= bottom || left >= right) return 0;
  double largest = -INFINITY;
  for (int64_t row = top; row < bottom; ++row) {
    for (int64_t column = left; column < right; ++column) {
      largest = std::max(
          largest, Load<double>(image, plane + row * image.dims[3] + column));
    }
  }
  return largest;
}

// Sets each bin of one region to `pool(offset of the channel, y, x)`.
template <typename Pool>
absl::Status PoolBins(KernelContext& context, int64_t index, const Roi& region,
                      const Pool& pool) {
  const Extents& image = context.input(roi::kImage).dims;
  const Extents& bins = context.output().dims;
  int64_t target = index * bins[1] * bins[2] * bins[3];
  for (int64_t channel = 0; channel < bins[1]; ++channel) {
    RETURN_IF_ERROR(context.CheckRunning());
    const int64_t plane = region.offset + channel * image[2] * image[3];
    for (int64_t y = 0; y < bins[2]; ++y) {
      for (int64_t x = 0; x < bins[3]; ++x) {
        ASSIGN_OR_RETURN(const double value, pool(plane, y, x));
        Store(context.output(), target++, value);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunRoiAlign(KernelContext& context) {
  for (int64_t index = 0; index < context.output().dims[0]; ++index) {
    ASSIGN_OR_RETURN(const Roi region, ReadRoi(context, index));
    AxisSamples rows(context, region.rows, 2);
    AxisSamples columns(context, region.columns, 3);
    RETURN_IF_ERROR(ChargeTemporary(context, rows.Bytes() + columns.Bytes()));
    rows.Place();
    columns.Place();
    RETURN_IF_ERROR(PoolBins(
        context, index, region, [&](int64_t plane, int64_t y, int64_t x) {
          return PoolSamples(context, plane, rows.Bin(y), columns.Bin(x));
        }));
  }
  return absl::OkStatus();
}

absl::Status RunRoiPool(KernelContext& context) {
  for (int64_t index = 0; index < context.output().dims[0]; ++index) {
    ASSIGN_OR_RETURN(const Roi region, ReadRoi(context, index));
    RETURN_IF_ERROR(PoolBins(
        context, index, region,
        [&](int64_t plane, int64_t y, int64_t x) -> absl::StatusOr<double> {
          return LargestInBin(context, region, plane, y, x);
        }));
  }
  return absl::OkStatus();
}

}  // namespace assay::reference
