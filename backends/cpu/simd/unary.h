#ifndef ASSAY_BACKENDS_CPU_SIMD_UNARY_H_
#define ASSAY_BACKENDS_CPU_SIMD_UNARY_H_

#include <cstdint>

#include "backends/cpu/simd/target.h"
#include "validator/ir/attributes/elementwise.h"

namespace assay::cpu {

// Each of these may work in place.

bool CanMapFloats(UnaryFunction function);
void MapFloats(Target target, UnaryAttributes attributes, const float* input,
               int64_t count, float* output);

// min(max(input, low), high)
void ClampFloats(Target target, float low, float high, const float* input,
                 int64_t count, float* output);
void RaiseFloats(Target target, float exponent, const float* input,
                 int64_t count, float* output);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_UNARY_H_
