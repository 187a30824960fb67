#ifndef ASSAY_BACKENDS_CPU_SIMD_CONVERSION_H_
#define ASSAY_BACKENDS_CPU_SIMD_CONVERSION_H_

#include <array>
#include <cstdint>

#include "backends/cpu/simd/copy_rows.h"
#include "backends/cpu/simd/target.h"
#include "backends/reference/quantized_math.h"

namespace assay::cpu {

// Of 0 and the values that are numbers.
reference::FloatRange Extremes(Target target, const float* values,
                               int64_t count);

// stored = clamp(round(offset + real * factor) + zero_point), with halves
// rounded away from zero. NaN is stored as 0.
struct FloatToByte {
  float factor;
  // real / factor takes the place of the product.
  bool divides = false;
  // Halves go to the even neighbour instead.
  bool ties_to_even = false;
  float offset = 0;
  float zero_point = 0;
  float min;
  float max;
};
void QuantizeFloats(Target target, const FloatToByte& how, const float* input,
                    int64_t count, uint8_t* output);

void QuantizeToShorts(Target target, const FloatToByte& how, const float* input,
                      int64_t count, uint16_t* output);

// `flip` and `zero_point` are as in a ByteEncoding.
void DequantizeShorts(Target target, uint16_t flip, int32_t zero_point,
                      float scale, const uint16_t* input, int64_t count,
                      float* output);
void DequantizeBytes(Target target, ByteEncoding encoding, float scale,
                     const uint8_t* input, int64_t count, float* output);

// The last step of a hybrid layer, for the channels of one pixel:
// (sum - offset * weight sum) * (scale * weight scale) + bias, clamped.
struct SumsToFloats {
  const int32_t* weight_sums;
  const float* weight_scales;
  const float* biases;
  int32_t offset;
  float scale;
  reference::FloatRange clamp;
};
void DequantizeSums(Target target, const SumsToFloats& how, const int32_t* sums,
                    int64_t count, float* output);

using ByteTable = std::array<uint8_t, 256>;
void LookUpBytes(Target target, const ByteTable& table, const uint8_t* input,
                 int64_t count, uint8_t* output);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_CONVERSION_H_
