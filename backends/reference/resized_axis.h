#ifndef ASSAY_BACKENDS_REFERENCE_RESIZED_AXIS_H_
#define ASSAY_BACKENDS_REFERENCE_RESIZED_AXIS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "backends/kernel.h"
#include "backends/reference/quantized_math.h"
#include "validator/ir/attributes/resize.h"

namespace assay::reference {

// Signed integers are interpolated with weights in steps of 1 / kWholePixel.
inline constexpr int64_t kWholePixel = 1 << 10;

// The two pixels around a position, and the weight of each.
template <typename Weight>
struct Neighbours {
  int64_t before;
  int64_t after;
  Weight of_before;
  Weight of_after;
};

// Maps the output's positions along one axis to the input's.
class ResizedAxis {
 public:
  ResizedAxis(const Operands& operands, int axis)
      : attributes_(operands.attrs<ResizeAttributes>()),
        last_(operands.input(0).dims[axis] - 1) {
    const int64_t output = operands.output().dims[axis];
    const int corner = attributes_.align_corners && output > 1 ? 1 : 0;
    const int64_t from = last_ + 1 - corner;
    const int64_t to = output - corner;
    step_ = static_cast<float>(from) / static_cast<float>(to);
    fixed_step_ = (from * kWholePixel + to / 2) / to;
  }

  int64_t Nearest(int64_t position) const {
    const float source = Centre(position);
    return Pixel(attributes_.align_corners ? std::round(source)
                                           : std::floor(source));
  }

  Neighbours<float> Around(int64_t position) const {
    const float source = Centre(position) - (attributes_.half_pixel ? 0.5F : 0);
    const int64_t before = Pixel(std::floor(source));
    const float past = source - static_cast<float>(before);
    return {before, Pixel(std::ceil(source)), 1 - past, past};
  }

  Neighbours<int64_t> FixedAround(int64_t position) const {
    const int64_t source = std::clamp<int64_t>(
        position * fixed_step_ +
            (attributes_.half_pixel ? fixed_step_ / 2 - kWholePixel / 2 : 0),
        0, last_ * kWholePixel);
    const int64_t past = source % kWholePixel;
    return {source / kWholePixel, (source + kWholePixel - 1) / kWholePixel,
            kWholePixel - past, past};
  }

 private:
  float Centre(int64_t position) const {
    return (static_cast<float>(position) +
            (attributes_.half_pixel ? 0.5F : 0)) *
           step_;
  }
  int64_t Pixel(float whole) const {
    return SaturateToRange(whole, {0, last_});
  }

  const ResizeAttributes& attributes_;
  int64_t last_;
  float step_;
  int64_t fixed_step_;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_RESIZED_AXIS_H_
