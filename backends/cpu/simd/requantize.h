#ifndef ASSAY_BACKENDS_CPU_SIMD_REQUANTIZE_H_
#define ASSAY_BACKENDS_CPU_SIMD_REQUANTIZE_H_

#include <cstdint>
#include <vector>

#include "backends/cpu/simd/copy_rows.h"
#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// How an 8-bit result is stored. The bounds apply before the flip back.
struct ByteRange {
  ByteEncoding encoding;
  uint8_t min = 0;
  uint8_t max = 255;
};

// Entries at the end of a table by channel that repeat its start, so that a
// step of a kernel may begin at any channel.
inline constexpr int64_t kWraparound = kMaxVectorBytes;

// From 32-bit sums to an 8-bit tensor, exactly as reference::Rescale() rounds.
struct Requantization {
  // The multipliers repeat after this many elements.
  int64_t channels = 1;
  // Both have kWraparound more.
  std::vector<int32_t> mantissas;
  std::vector<int32_t> shifts;
  ByteRange range;
  // Every shift is negative, and the range starts at the zero point or above.
  bool positive = false;
};

// A dense block of sums, which is read up to kWraparound past its end, and its
// place in the output.
struct SumBlock {
  const int32_t* sums;
  int64_t rows;
  int64_t width;
  int64_t first_channel = 0;
  uint8_t* output;
  int64_t output_stride;
};

void Requantize(Target target, const Requantization& requantization,
                const SumBlock& block);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_REQUANTIZE_H_
