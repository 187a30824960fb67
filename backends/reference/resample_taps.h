#ifndef ASSAY_BACKENDS_REFERENCE_RESAMPLE_TAPS_H_
#define ASSAY_BACKENDS_REFERENCE_RESAMPLE_TAPS_H_

// Which elements of its input each element of a kResample node is made from.

#include <cstdint>
#include <span>
#include <vector>

#include "backends/kernel.h"
#include "validator/ir/attributes/resample.h"

namespace assay::reference {

struct Tap {
  int64_t index;
  double weight;
};

// Keys's cubic filter, with the given slope at a distance of 1.
double CubicWeight(double distance, double slope);

struct ResampledAxis {
  int axis = 0;
  // The extents of the input and of the result.
  int64_t from = 0;
  int64_t to = 0;
  float scale = 1;
  // The result's extent before it is rounded down, if scales shrink the axis.
  float unrounded = 0;
  // The region.
  float start = 0;
  float end = 1;
};

// The axes that change, in an order in which no intermediate result is larger
// than both input and result. Reads the data of all operands but the first.
std::vector<ResampledAxis> ResampledAxes(const Operands& operands);

// The taps of all elements along one axis.
class AxisTaps {
 public:
  // At least the memory that the constructor takes.
  static int64_t Bytes(const ResampleAttributes& options,
                       const ResampledAxis& axis);

  // Neither extent is 0.
  AxisTaps(const ResampleAttributes& options, const ResampledAxis& axis);

  // Within the input, and one for kNearest. None where the region leaves the
  // input.
  std::span<const Tap> operator[](int64_t index) const {
    return {taps_.data() + starts_[index], taps_.data() + starts_[index + 1]};
  }

 private:
  void AddFiltered(const ResampleAttributes& options, const ResampledAxis& axis,
                   double position);

  std::vector<Tap> taps_;
  std::vector<int64_t> starts_ = {0};
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_RESAMPLE_TAPS_H_
