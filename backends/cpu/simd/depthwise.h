#ifndef ASSAY_BACKENDS_CPU_SIMD_DEPTHWISE_H_
#define ASSAY_BACKENDS_CPU_SIMD_DEPTHWISE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// Element i of an output row is a weighted sum of element i of each tap's input
// row. Rows are flat, so that a vector may span several pixels.
struct DepthwiseTask {
  // float or int16. Rows are read up to a vector past their end.
  const std::byte* input;
  // In bytes: from one row to the next, and to each tap. The taps of int16 come
  // in pairs.
  int64_t input_stride;
  std::span<const int64_t> taps;
  int64_t rows;
  int64_t width;

  // Weights have a table for each tap. All tables are by channel, and are
  // `table_size` elements long, wraparound included.
  const void* weights;
  const void* biases;
  int64_t channels;
  int64_t table_size;

  // float or int32. The stride is in elements.
  void* output;
  int64_t output_stride;
  // Only floats are clamped.
  float min;
  float max;
};

// `word` is kFloat or kPair.
void Depthwise(Target target, Word word, const DepthwiseTask& task);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_DEPTHWISE_H_
