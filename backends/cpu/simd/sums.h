#ifndef ASSAY_BACKENDS_CPU_SIMD_SUMS_H_
#define ASSAY_BACKENDS_CPU_SIMD_SUMS_H_

#include <cstdint>

#include "backends/cpu/simd/copy_rows.h"
#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// Both add up the rows of a dense matrix, which gives `width` sums.
void SumFloatRows(Target target, const float* input, int64_t rows,
                  int64_t width, float divisor, float* sums);
// Less their zero point. The sums wrap.
void SumByteRows(Target target, ByteEncoding encoding, const uint8_t* input,
                 int64_t rows, int64_t width, int32_t* sums);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_SUMS_H_
