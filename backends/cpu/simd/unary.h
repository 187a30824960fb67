#ifndef ASSAY_BACKENDS_CPU_SIMD_UNARY_H_
#define ASSAY_BACKENDS_CPU_SIMD_UNARY_H_

#include <cstdint>

#include "backends/cpu/simd/target.h"
#include "validator/ir/attributes/elementwise.h"

namespace assay::cpu {

bool CanMapFloats(UnaryFunction function);
void MapFloats(Target target, UnaryAttributes attributes, const float* input,
               int64_t count, float* output);

// Of `rows` dense rows.
void Softmax(Target target, float beta, const float* input, int64_t rows,
             int64_t width, float* output);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_UNARY_H_
