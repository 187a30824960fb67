#ifndef ASSAY_BACKENDS_CPU_SIMD_GEMM_H_
#define ASSAY_BACKENDS_CPU_SIMD_GEMM_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/cpu/simd/sum_store.h"
#include "backends/cpu/simd/target.h"
#include "base/bytes.h"

namespace assay::cpu {

// What one 32-bit word of a product's operands holds.
enum class Word : uint8_t {
  kFloat,
  // Two int16.
  kPair,
  // Four uint8 of the input, or four int8 weights. Only for kAvx512Vnni, and
  // for kAvx2 as byte_words.h says.
  kQuad,
};

inline constexpr int64_t kWordBytes = 4;

constexpr int64_t ElementBytes(Word word) {
  return word == Word::kFloat ? 4 : word == Word::kPair ? 2 : 1;
}

constexpr int64_t ElementsInWord(Word word) {
  return kWordBytes / ElementBytes(word);
}

// Memory that is needed soon, and is fetched at an even pace while a product is
// computed. Two streams of about one size come faster than one of both.
using Upcoming = std::array<ByteSpan, 2>;

inline Upcoming InHalves(ByteSpan bytes) {
  return {bytes.first(bytes.size() / 2), bytes.subspan(bytes.size() / 2)};
}

// Those of an AVX2 vector.
inline constexpr int64_t kSpillColumns = 8;

// Further weights for four bytes of the input rows, and one vector of columns.
struct Spill {
  int32_t run;
  int32_t first_byte;
  std::array<int32_t, kSpillColumns> weights;
};

// Some rows of input times a few columns of weights. A row is a list of runs of
// words, which lets a convolution read its windows where they lie.
struct GemmTask {
  const std::byte* input;
  // In bytes. Run j of row i starts at input + rows[i] + runs[j].
  std::span<const int64_t> rows;
  std::span<const int64_t> runs;
  int64_t run_words;

  // At most MaxPanelColumns().
  int64_t columns;
  // What the sums start from, or null for 0. PanelWidth(columns) words are read
  // of them, and of each row of weights.
  const void* biases = nullptr;
  // A row for each word of an input row, `weights_stride` words apart.
  const void* weights;
  int64_t weights_stride;
  // Of quads on kAvx2, for each vector of columns.
  std::array<std::span<const Spill>, 2> spills;
  Upcoming upcoming;

  // The sums are float for Word::kFloat, and otherwise int32.
  SumStore store;
};

int64_t MaxPanelColumns(Target target);
// `columns`, rounded up to what the microkernels work in.
int64_t PanelWidth(Target target, int64_t columns);

void Gemm(Target target, Word word, const GemmTask& task);

// The same for tasks with one row and MaxPanelColumns(), and the same runs.
// Side by side, they have sums enough to keep the processor busy, and their
// weights come from memory faster.
using RowTasks = std::array<GemmTask, 4>;
void GemmsOfOneRow(Target target, Word word, const RowTasks& tasks);

inline constexpr int64_t kMaxDotColumns = 4;

// Gemm() for a few columns of floats, whose weights are dense. Here
// `weights_stride` leads to the next column's, and to its bias. Vectors lie
// along a run, so it suits layers with too few columns to fill one.
void DotProducts(Target target, const GemmTask& task);
// Whether that is faster. It takes nothing else.
bool SuitsDotProducts(Target target, int64_t columns, int64_t runs,
                      int64_t run_words);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_GEMM_H_
