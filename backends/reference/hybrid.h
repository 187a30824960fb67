#ifndef ASSAY_BACKENDS_REFERENCE_HYBRID_H_
#define ASSAY_BACKENDS_REFERENCE_HYBRID_H_

// How a layer with integer weights quantizes its float input in each run.

#include <cstdint>
#include <span>

#include "backends/reference/quantized_math.h"

namespace assay::reference {

// real = scale * (stored - zero_point).
struct RowQuantization {
  float scale = 1;
  int32_t zero_point = 0;
};

// stored = round(zero point + real * steps_per_unit), held to `range`.
struct RowQuantizer {
  // `extremes` are those of the row and 0.
  RowQuantizer(FloatRange extremes, bool asymmetric);

  RowQuantization quantization;
  float steps_per_unit = 0;
  IntegerRange range;
};

// Fills `stored`, which is as long as `row`. The range of a symmetric row maps
// to [-127, 127] with zero point 0. That of an asymmetric one, widened to hold
// 0, maps to [-128, 127].
RowQuantization QuantizeRow(std::span<const float> row, bool asymmetric,
                            std::span<int8_t> stored);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_HYBRID_H_
