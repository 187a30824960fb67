#ifndef ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_H_
#define ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_H_

#include <cstddef>
#include <cstdint>

#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// Winograd's F(4x4, 3x3) gets a patch of 4 by 4 outputs from 6 by 6 inputs with
// 36 products for each pair of channels, and not 144. A transformed patch has
// its 36 points one after another, each with all of its channels.
inline constexpr int kPatchOutputs = 4;
inline constexpr int kPatchInputs = 6;
inline constexpr int kPatchPoints = kPatchInputs * kPatchInputs;

// `taps` has the offset in bytes of each of the 36 inputs.
void TransformInputPatch(Target target, const std::byte* input,
                         const int64_t* taps, int64_t channels, float* points);

// The part of a patch that lies inside the output.
struct OutputPatch {
  float* data;
  int64_t row_stride;
  int64_t rows;
  int64_t columns;
  int64_t channels;
  float min;
  float max;
};
void TransformOutputPatch(Target target, const float* points,
                          const OutputPatch& patch);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_H_
