#ifndef ASSAY_BACKENDS_CPU_SIMD_STATISTICS_H_
#define ASSAY_BACKENDS_CPU_SIMD_STATISTICS_H_

#include <cstdint>
#include <limits>

#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// A dense tensor [outer, length, inner], whose lines run along the middle axis.
struct LineBlock {
  int64_t outer;
  int64_t length;
  int64_t inner = 1;
};

struct SoftmaxForm {
  float beta = 1;
  bool logarithm = false;
  // A line of nothing but minus infinity gives this in each place.
  float of_hidden_line = std::numeric_limits<float>::quiet_NaN();
};
// May work in place.
void Softmax(Target target, SoftmaxForm form, LineBlock lines,
             const float* input, float* output);

// One row of a mask, which adds numbers to scores or hides them. Either may be
// null.
struct ScoreMask {
  const float* added = nullptr;
  const uint8_t* visible = nullptr;
  // Its first element serves all scores.
  bool repeats = false;
};
// Multiplies by `scale` first. A hidden score is minus infinity.
void MaskScores(Target target, float scale, ScoreMask mask, int64_t count,
                float* scores);

struct Moments {
  float mean;
  float variance;
};
// Without `centered`, the mean counts as 0.
Moments MomentsOf(Target target, bool centered, const float* input,
                  int64_t count);

// Of dense rows. Each of `scales` and `biases` is a row, or null.
struct RowNorm {
  float epsilon;
  bool centered;
  const float* scales;
  const float* biases;
};
void NormalizeRows(Target target, const RowNorm& norm, int64_t rows,
                   int64_t width, const float* input, float* output);

// (input - mean) * gain + bias
void Standardize(Target target, float mean, float gain, float bias,
                 const float* input, int64_t count, float* output);
// The same for dense rows, with values for each column.
void StandardizeColumns(Target target, const float* means, const float* gains,
                        const float* biases, int64_t rows, int64_t width,
                        const float* input, float* output);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_STATISTICS_H_
