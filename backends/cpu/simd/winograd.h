#ifndef ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_H_
#define ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_H_

#include <cstdint>

#include "backends/cpu/simd/sum_store.h"
#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// Winograd's algorithm gets a square patch of outputs from a square of inputs
// with one product for each input, and each pair of channels. A transformed
// patch has as many points as it has inputs, each with all of its channels.
struct PatchShape {
  constexpr int taps() const { return inputs - (outputs - 1) * stride; }
  constexpr int points() const { return inputs * inputs; }

  // Along each axis: 6 and 2 to 4, or 4 and 2 or 3. With a stride of 2, 5
  // and 2.
  int inputs;
  int outputs;
  int stride = 1;
  // Another way to take a stride of 2: even and odd positions count as channels
  // of an image half the size, on which the stride is 1 and the taps are half.
  int phases = 1;
};

inline constexpr int kMaxPatchInputs = 6;

// `inputs` has the address of each pixel, row by row. Points are
// `point_stride` floats apart.
void TransformInputPatch(Target target, PatchShape shape,
                         const float* const* inputs, int64_t channels,
                         float* points, int64_t point_stride);

// The part of a patch that lies inside the output.
struct OutputPatch {
  // Has a row for each pixel of the patch's first row.
  SumStore store;
  // To the next, in elements.
  int64_t row_stride;
  int64_t residual_row_stride;
  int64_t rows;
  int64_t columns;
  int64_t channels;
};
void TransformOutputPatch(Target target, PatchShape shape, const float* points,
                          int64_t point_stride, const OutputPatch& patch);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_H_
