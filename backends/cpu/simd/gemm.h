#ifndef ASSAY_BACKENDS_CPU_SIMD_GEMM_H_
#define ASSAY_BACKENDS_CPU_SIMD_GEMM_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// What one 32-bit word of a product's operands holds.
enum class Word : uint8_t {
  kFloat,
  // Two int16.
  kPair,
  // Four uint8 of the input, or four int8 weights. Only for kAvx512Vnni.
  kQuad,
};

inline constexpr int64_t kWordBytes = 4;

constexpr int64_t ElementBytes(Word word) {
  return word == Word::kFloat ? 4 : word == Word::kPair ? 2 : 1;
}

// Some rows of input times a few columns of weights. A row is a list of runs of
// words, which lets a convolution read its windows where they lie.
struct GemmTask {
  const std::byte* input;
  // In bytes. Run j of row i starts at input + rows[i] + runs[j].
  std::span<const int64_t> rows;
  std::span<const int64_t> runs;
  int64_t run_words;

  // PanelWidth(columns) words for the sums to start from, and then as many for
  // each word of a row.
  const void* panel;
  // At most MaxPanelColumns().
  int64_t columns;

  // float for Word::kFloat, and otherwise int32. The stride is in elements.
  void* output;
  int64_t output_stride;
  // Only floats are clamped.
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
};

int64_t MaxPanelColumns(Target target);
// `columns`, rounded up to whole vectors.
int64_t PanelWidth(Target target, int64_t columns);

void Gemm(Target target, Word word, const GemmTask& task);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_GEMM_H_
