#ifndef ASSAY_BACKENDS_REFERENCE_QUANTIZED_MEAN_H_
#define ASSAY_BACKENDS_REFERENCE_QUANTIZED_MEAN_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "backends/reference/quantized_math.h"

namespace assay::reference {

// Takes the sum of `count` inputs, each less its zero point, to their mean on
// the output's scale. With a `count` of 1 it takes a sum to that scale.
inline Multiplier MeanMultiplier(float input_scale, float output_scale,
                                 int64_t count) {
  if (count == 0) return {};
  const Multiplier ratio = ToMultiplier(double{input_scale} / output_scale);
  const int bits =
      std::min<int>(std::bit_width<uint64_t>(count) - 1, 31 + ratio.shift);
  return {static_cast<int32_t>((int64_t{ratio.mantissa} << bits) / count),
          ratio.shift - bits};
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_QUANTIZED_MEAN_H_
