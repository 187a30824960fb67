#ifndef ASSAY_BACKENDS_CPU_SIMD_POOLING_H_
#define ASSAY_BACKENDS_CPU_SIMD_POOLING_H_

#include <cstddef>
#include <cstdint>

#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// The largest window whose 8-bit average a float division gets exactly.
inline constexpr int64_t kMaxByteAverageWindow = 1 << 15;

// One row of output. Output x covers the columns from x * stride - pad on, as
// far as they lie in the input.
struct PoolTask {
  bool is_max;
  bool is_float;
  // The rows of input under the window, in slices so many elements apart.
  const std::byte* input;
  int64_t slices;
  int64_t slice_stride;
  int64_t rows;
  int64_t input_width;
  int64_t channels;
  int64_t taps;
  int64_t stride;
  int64_t pad;
  // An average divides by these rows, times the window's columns in this range.
  double counted_rows;
  int64_t counted_from;
  int64_t counted_to;

  std::byte* output;
  int64_t output_width;
  // Of stored values, for bytes.
  float min;
  float max;
  // What makes the bytes unsigned.
  uint8_t flip;
};

void PoolRow(Target target, const PoolTask& task);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_POOLING_H_
