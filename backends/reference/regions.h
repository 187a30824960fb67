#ifndef ASSAY_BACKENDS_REFERENCE_REGIONS_H_
#define ASSAY_BACKENDS_REFERENCE_REGIONS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/kernel.h"
#include "backends/reference/resample_taps.h"

namespace assay::reference {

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

// Of a kRoiAlign or kRoiPool.
absl::StatusOr<Roi> ReadRoi(const Operands& operands, int64_t index);

// The two pixels around each sample of a region, along one axis.
class AxisSamples {
 public:
  AxisSamples(const Operands& operands, Interval interval, int axis);

  // What Place() takes. Saturates at a quarter of the range.
  int64_t Bytes() const;
  void Place();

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

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_REGIONS_H_
