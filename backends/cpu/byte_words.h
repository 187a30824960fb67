#ifndef ASSAY_BACKENDS_CPU_BYTE_WORDS_H_
#define ASSAY_BACKENDS_CPU_BYTE_WORDS_H_

// Whether 8-bit products go by pairs or by quads.
//
// AVX2 multiplies quads too, but saturates the sum of each two products at 16
// bits. Few neighbouring weights are large enough for that. What they have too
// much "spills" into a word of its own, which is multiplied afterwards.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/weights.h"

namespace assay::cpu {

// The weights that one element of the input meets in a vector of columns, less
// their zero points.
using WeightLanes = std::array<int16_t, kSpillColumns>;

// Leaves in whole words of `run` what AVX2 multiplies exactly by any input, and
// appends the rest to `spills`, as those of the run with this index.
void TakeOutSpills(std::span<WeightLanes> run, int32_t index,
                   std::vector<Spill>& spills);
// Of four that are int8.
std::array<int32_t, kSpillColumns> AsQuads(const WeightLanes* weights);

Word WordWithoutSpills(const Weights& weights, Target target);
// For a PackedFilter.
Word FastestWord(const Weights& weights, Target target);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_BYTE_WORDS_H_
