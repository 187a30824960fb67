#ifndef ASSAY_BACKENDS_CPU_SIMD_SUMS_H_
#define ASSAY_BACKENDS_CPU_SIMD_SUMS_H_

#include <cstdint>

#include "backends/cpu/simd/copy_rows.h"
#include "backends/cpu/simd/statistics.h"
#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// What a reduction does with each element, and how it combines them. The
// extremes pass over a NaN.
enum class Fold : uint8_t { kSum, kSumOfSquares, kMax, kMin };

// Gives an element for each line. `start` is the result for an empty one.
void FoldLines(Target target, Fold fold, float start, LineBlock lines,
               const float* input, float* output);

// The position of the first largest, or smallest, element of each line. A NaN
// counts only as the first element, and then wins.
void FindExtremes(Target target, bool largest, LineBlock lines,
                  const float* input, int32_t* positions);

// Adds up the rows of a dense matrix, which gives `width` sums.
// They are less their zero point, and wrap.
void SumByteRows(Target target, ByteEncoding encoding, const uint8_t* input,
                 int64_t rows, int64_t width, int32_t* sums);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_SUMS_H_
