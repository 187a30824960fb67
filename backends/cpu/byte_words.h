#ifndef ASSAY_BACKENDS_CPU_BYTE_WORDS_H_
#define ASSAY_BACKENDS_CPU_BYTE_WORDS_H_

// Whether 8-bit products go by pairs or by quads.
//
// AVX2 multiplies quads too, but saturates the sum of each two products at 16
// bits. Few neighbouring weights are large enough for that. What they have too
// much "spills" into a word of its own, which is multiplied afterwards.

#include <algorithm>
#include <array>
#include <cstdint>

#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/weights.h"

namespace assay::cpu {

// Weights less their zero point.
using Quad = std::array<int16_t, kWordBytes>;

// Takes as much out of `rest` as AVX2 multiplies exactly by any input.
inline std::array<int8_t, kWordBytes> TakeExactPart(Quad& rest) {
  // Times 255, it fits in 16 bits.
  constexpr int kMost = 128;
  std::array<int8_t, kWordBytes> part;
  for (int i = 0; i < kWordBytes; i += 2) {
    const int first = std::clamp<int>(rest[i], INT8_MIN, INT8_MAX);
    const int second =
        std::clamp<int>(rest[i + 1], -kMost - std::min(first, 0),
                        std::min(kMost - std::max(first, 0), INT8_MAX));
    part[i] = static_cast<int8_t>(first);
    part[i + 1] = static_cast<int8_t>(second);
    rest[i] = static_cast<int16_t>(rest[i] - first);
    rest[i + 1] = static_cast<int16_t>(rest[i + 1] - second);
  }
  return part;
}

Word WordWithoutSpills(const Weights& weights, Target target);
// For a PackedFilter.
Word FastestWord(const Weights& weights, Target target);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_BYTE_WORDS_H_
