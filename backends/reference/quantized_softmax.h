#ifndef ASSAY_BACKENDS_REFERENCE_QUANTIZED_SOFTMAX_H_
#define ASSAY_BACKENDS_REFERENCE_QUANTIZED_SOFTMAX_H_

// The fixed-point arithmetic of a softmax over 8-bit rows. Qm.n has m integer
// and n fractional bits. A distance is how many steps an element lies below the
// largest of its row.

#include <array>
#include <cstdint>

#include "backends/reference/quantized_math.h"

namespace assay::reference {

struct SoftmaxTable {
  // Q12.19 has this many fractional bits fewer than Q0.31.
  static constexpr int kSumShift = 12;

  SoftmaxTable(float beta, float input_scale);

  // What an element adds to its row's sum, in Q12.19.
  int32_t Term(int distance) const {
    return RoundingShiftRight(exponentials[distance], kSumShift);
  }

  // By distance: -beta * scale * distance in Q5.26, or the lowest int32 where
  // that does not fit.
  std::array<int32_t, 256> exponents;
  // By distance: e to that power in Q0.31, or 0 where it does not fit.
  std::array<int32_t, 256> exponentials;
};

// 1 / sum = mantissa * 2^-(31 + shift).
struct SoftmaxReciprocal {
  // `sum` is that of a row's terms, and so at least 1.0.
  explicit SoftmaxReciprocal(int64_t sum);

  // exponential / sum in steps of 2^-bits. May be 2^bits.
  int32_t Share(int32_t exponential, int bits) const;

  int32_t mantissa;
  int shift;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_QUANTIZED_SOFTMAX_H_
