#ifndef ASSAY_BACKENDS_CPU_SIMD_ELEMENTS_H_
#define ASSAY_BACKENDS_CPU_SIMD_ELEMENTS_H_

#include <cstddef>
#include <cstdint>

#include "backends/cpu/simd/target.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/data_type.h"

namespace assay::cpu {

// Computes `count` elements from as many of each input. The output may be an
// input of its own type.
using ElementLoop = void (*)(const std::byte* const* inputs, int64_t count,
                             std::byte* output);

// Each gives null for what it lacks.

// Comparisons, logic, and arithmetic. Integers wrap, and no divisor is 0.
ElementLoop BinaryLoop(Target target, BinaryFunction function, DataType type);
// Predicates, and functions of integers.
ElementLoop UnaryLoop(Target target, const UnaryAttributes& attributes,
                      DataType type);
// (condition, if true, if false)
ElementLoop SelectLoop(Target target, DataType type);
// As a kCast, with its `narrow_integers_wrap`.
ElementLoop CastLoop(Target target, DataType from, DataType to,
                     bool bytes_wrap = false);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_ELEMENTS_H_
