#include "backends/reference/regions.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "backends/reference/wide_values.h"
#include "base/saturating.h"
#include "validator/ir/attributes/sampling.h"

namespace assay::reference {
namespace {

// Rounds as a computation in the tensor's type would. That decides which pixels
// and how many samples a bin has.
double InTypeOf(const TensorView& tensor, double value) {
  return tensor.dtype == DataType::kFloat32 ? static_cast<float>(value) : value;
}

}  // namespace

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

AxisSamples::AxisSamples(const Operands& operands, Interval interval, int axis)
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
  samples_ =
      options.samples > 0
          ? options.samples
          : static_cast<int64_t>(std::clamp(std::ceil(bin_size_), 0.0, 0x1p60));
}

int64_t AxisSamples::Bytes() const {
  return SaturatingMul(SaturatingMul(bins_, samples_), 8 * sizeof(Tap)) / 4;
}

void AxisSamples::Place() {
  taps_.reserve(2 * bins_ * samples_);
  for (int64_t i = 0; i < bins_ * samples_; ++i) {
    const double position = start_ + (i + 0.5) * bin_size_ / samples_;
    // Up to a pixel beyond the edge, a sample is that of the edge.
    const double inside = position >= -1 && position <= extent_ ? 1 : 0;
    const double clamped = std::clamp<double>(position, 0, extent_ - 1);
    const auto low = static_cast<int64_t>(clamped);
    taps_.push_back({low, inside * (low + 1 - clamped)});
    taps_.push_back({std::min(low + 1, extent_ - 1), inside * (clamped - low)});
  }
}

}  // namespace assay::reference
