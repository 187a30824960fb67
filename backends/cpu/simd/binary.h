#ifndef ASSAY_BACKENDS_CPU_SIMD_BINARY_H_
#define ASSAY_BACKENDS_CPU_SIMD_BINARY_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "backends/cpu/simd/requantize.h"
#include "backends/cpu/simd/target.h"
#include "backends/reference/quantized_binary.h"
#include "backends/reference/quantized_math.h"
#include "validator/ir/attributes/elementwise.h"

namespace assay::cpu {

// Dense rows of output, each element from one element of each input.
struct ElementRows {
  static constexpr int kMaxInputs = 3;

  struct Input {
    const std::byte* data;
    // In elements.
    int64_t row_stride;
    // One element serves the whole row.
    bool repeats;
  };

  std::array<Input, kMaxInputs> inputs;
  std::byte* output;
  int64_t rows;
  int64_t width;
};

bool CanCombineFloats(BinaryFunction function);
void CombineFloats(Target target, BinaryFunction function,
                   reference::FloatRange clamp, const ElementRows& rows);

// The arithmetic of reference::QuantizedSum, or of
// QuantizedProduct::Multiply().
struct ByteArithmetic {
  struct Input {
    ByteEncoding encoding;
    // Not for kMul. The multiplier is below 1.
    int left_shift = 0;
    reference::Multiplier multiplier;
  };

  // kAdd, kSub or kMul.
  BinaryFunction function;
  Input a;
  Input b;
  reference::Multiplier multiplier;
  ByteRange range;
};
void CombineBytes(Target target, const ByteArithmetic& how,
                  const ElementRows& rows);

// Slower, but for any reference::QuantizedSum, and for the Multiply() or the
// Prelu() of a QuantizedProduct. All operands have one quantized `type`.
void CombineScaled(Target target, DataType type,
                   const reference::QuantizedSum& how, const ElementRows& rows);
void CombineScaled(Target target, DataType type,
                   const reference::QuantizedProduct& how, bool is_prelu,
                   const ElementRows& rows);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_BINARY_H_
