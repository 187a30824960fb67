#ifndef ASSAY_BACKENDS_CPU_SIMD_DEPTHWISE_H_
#define ASSAY_BACKENDS_CPU_SIMD_DEPTHWISE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/simd/sum_store.h"
#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// A table of words for each tap, and one of biases. All are by channel, and are
// `table_size` long: past the last channel, a vector's worth repeats the first.
struct DepthwiseFilter {
  const void* weights;
  const void* biases;
  int64_t channels;
  int64_t table_size;
};

// Word i of a run of sums is a weighted sum of word i of each tap's run of
// input. A run is one pixel or many, so a vector may span several.
struct DepthwiseTask {
  DepthwiseFilter filter;
  // Runs are read up to a vector past their end.
  const std::byte* input;
  // In bytes: from one row to the next, from one run to the next, and to each
  // tap.
  int64_t row_stride;
  int64_t run_stride;
  std::span<const int64_t> taps;
  int64_t rows;
  int64_t runs;
  int64_t width;
  // A row's runs lie side by side.
  SumStore store;
};

void Depthwise(Target target, Word word, const DepthwiseTask& task);

// One row of a float output, from the input where it lies. The window slides
// through registers, so each input is loaded once for each row of the filter.
struct SlidingDepthwiseTask {
  // Its weights start at the first of `rows`.
  DepthwiseFilter filter;
  // The rows under the window that are no padding. Strides are in floats.
  const float* input;
  int64_t rows;
  int64_t row_stride;
  int64_t pixel_stride;
  int64_t input_width;

  // Output x reads `taps` pixels from x * stride - pad on.
  int64_t taps;
  int64_t stride;
  int64_t pad;
  int64_t output_width;
  // Has a row for each pixel.
  SumStore store;
};

bool CanSlideDepthwise(Target target, int64_t taps, int64_t stride,
                       int64_t channels);
void SlideDepthwise(Target target, const SlidingDepthwiseTask& task);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_DEPTHWISE_H_
