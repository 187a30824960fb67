#ifndef ASSAY_BACKENDS_CPU_SIMD_BYTE_WINOGRAD_H_
#define ASSAY_BACKENDS_CPU_SIMD_BYTE_WINOGRAD_H_

// Winograd's F(4x4, 3x3) in integers, with no rounding. The points of inputs
// and filters are int16. Their products wrap in 32 bits, and add up to 576
// times each sum. The factor 9 has an inverse there, and 64 is shifted out.

#include <cstddef>
#include <cstdint>

#include "backends/cpu/simd/copy_rows.h"
#include "backends/cpu/simd/winograd.h"

namespace assay::cpu {

inline constexpr PatchShape kBytePatch = {.inputs = 6, .outputs = 4};
inline constexpr int64_t kBytePatchTaps = 9;
// A point of a filter is up to 144 times a weight less its zero point.
inline constexpr int32_t kMaxPatchWeight = INT16_MAX / 144;
// The shift leaves so much room for a sum without its bias.
inline constexpr int64_t kMaxPatchSum = (1 << 25) - 1;

// As TransformInputPatch(), for bytes less their zero point.
void TransformBytePatch(Target target, const uint8_t* const* inputs,
                        ByteEncoding encoding, int64_t channels,
                        int16_t* points, int64_t point_stride);

// The filters of `width` outputs, which PanelWidth() leaves as it is. An output
// has two elements side by side, for a pair of input channels.
struct BytePanel {
  int64_t width;
  int64_t pairs;
  // [pairs, taps, width, 2].
  const int8_t* weights;
  // [width, 2].
  const int16_t* zero_points;
};

// One row of the points, as [6, pairs, width, 2]: for each, what Gemm() takes.
void TransformFilterRow(Target target, const BytePanel& panel, int row,
                        int16_t* points);

// As TransformOutputPatch(). Reads whole vectors of `products` and `biases`.
void TransformProductPatch(Target target, const int32_t* products,
                           int64_t point_stride, const int32_t* biases,
                           const OutputPatch& patch);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_BYTE_WINOGRAD_H_
