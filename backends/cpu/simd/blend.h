#ifndef ASSAY_BACKENDS_CPU_SIMD_BLEND_H_
#define ASSAY_BACKENDS_CPU_SIMD_BLEND_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/cpu/simd/target.h"
#include "validator/ir/data_type.h"

namespace assay::cpu {

// For each position along an axis of the output, two of the input's and their
// weights. Those for int8 are whole numbers that add up to 1024.
struct AxisBlend {
  std::vector<int32_t> before;
  std::vector<int32_t> after;
  std::vector<float> of_before;
  std::vector<float> of_after;
};

// One row of a bilinear resize, from two rows of its input.
struct RowBlend {
  // float32, int8 or uint8. Integers round as in the reference's kResize.
  DataType type;
  const std::byte* top;
  const std::byte* bottom;
  float of_top;
  float of_bottom;
  int64_t channels;
};
void BlendRow(Target target, const RowBlend& row, const AxisBlend& columns,
              std::byte* output);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_BLEND_H_
