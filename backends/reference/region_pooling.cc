#include "backends/reference/region_pooling.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "backends/reference/regions.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/attributes/sampling.h"

namespace assay::reference {
namespace {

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
