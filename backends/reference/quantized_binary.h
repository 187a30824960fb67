#ifndef ASSAY_BACKENDS_REFERENCE_QUANTIZED_BINARY_H_
#define ASSAY_BACKENDS_REFERENCE_QUANTIZED_BINARY_H_

// The arithmetic of kBinary nodes for which UsesScales() holds. Each function
// object takes two stored values and gives the stored result. The fields are
// public for kernels that do the same in vectors.

#include <cstdint>

#include "backends/reference/quantized_math.h"
#include "backends/reference/quantized_result.h"
#include "validator/ir/node_view.h"

namespace assay::reference {

// Brings one input to a scale that it shares with the other.
struct AlignedInput {
  int32_t operator()(int32_t stored) const {
    return Rescale((stored - zero_point) * (1 << left_shift), multiplier);
  }

  int32_t zero_point;
  int left_shift;
  Multiplier multiplier;
};

// For a comparison.
AlignedInput ComparedInput(const Quantization& quantization);

// kAdd, kSub and kSquaredDifference.
struct QuantizedSum {
  explicit QuantizedSum(const NodeView& node);

  int32_t operator()(int32_t stored_a, int32_t stored_b) const {
    const int32_t sum = a(stored_a) + (subtracts ? -b(stored_b) : b(stored_b));
    return result(Rescale(squares ? sum * sum : sum, multiplier));
  }

  AlignedInput a;
  AlignedInput b;
  bool subtracts;
  bool squares;
  Multiplier multiplier;
  QuantizedResult result;
};

// kMul, kDiv and kPrelu.
struct QuantizedProduct {
  explicit QuantizedProduct(const NodeView& node);

  int32_t Multiply(int32_t a, int32_t b) const {
    const int64_t product = int64_t{a - a_zero_point} * (b - b_zero_point);
    return result(Rescale(static_cast<int32_t>(product), multiplier));
  }
  // `b` is not its zero point.
  int32_t Divide(int32_t a, int32_t b) const;
  int32_t Prelu(int32_t a, int32_t b) const {
    return a >= a_zero_point ? result(Rescale(a - a_zero_point, a_alone))
                             : Multiply(a, b);
  }

  int32_t a_zero_point;
  int32_t b_zero_point;
  // To the output's scale, from that of the product or the quotient.
  Multiplier multiplier;
  // The same from the scale of `a`.
  Multiplier a_alone;
  QuantizedResult result;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_QUANTIZED_BINARY_H_
