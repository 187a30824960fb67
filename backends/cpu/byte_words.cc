#include "backends/cpu/byte_words.h"

#include <numeric>
#include <vector>

#include "backends/cpu/memory.h"

namespace assay::cpu {
namespace {

// Of the outputs that share a vector with `first`.
int64_t CountSpills(const Weights& weights, int64_t first) {
  const int64_t depth = weights.taps() * weights.channels;
  std::vector<uint8_t> spills(DivideUp(depth, kWordBytes));
  std::vector<Quad> quads(spills.size());
  for (int64_t output = first;
       output < std::min(first + kSpillColumns, weights.outputs); ++output) {
    const int32_t zero_point = weights.ZeroPoint(output);
    for (int64_t tap = 0, k = 0; tap < weights.taps(); ++tap) {
      for (int64_t c = 0; c < weights.channels; ++c, ++k) {
        quads[k / kWordBytes][k % kWordBytes] = static_cast<int16_t>(
            weights.Stored(weights.Index(output, tap, c)) - zero_point);
      }
    }
    for (size_t word = 0; word < quads.size(); ++word) {
      uint8_t count = 0;
      for (TakeExactPart(quads[word]); quads[word] != Quad(); ++count)
        TakeExactPart(quads[word]);
      spills[word] = std::max(spills[word], count);
    }
  }
  return std::accumulate(spills.begin(), spills.end(), int64_t{0});
}

}  // namespace

Word WordWithoutSpills(const Weights& weights, Target target) {
  const int32_t middle = weights.dtype == DataType::kUint8 ? 128 : 0;
  const bool fits_bytes = weights.ZeroPoint(0) == middle &&
                          std::ranges::count(weights.zero_points, middle) ==
                              std::ssize(weights.zero_points);
  return target == Target::kAvx512Vnni && fits_bytes ? Word::kQuad
                                                     : Word::kPair;
}

Word FastestWord(const Weights& weights, Target target) {
  if (target != Target::kAvx2 || weights.is_float() || weights.channels < 3)
    return WordWithoutSpills(weights, target);
  // A quad takes three instructions, and its two pairs four.
  int64_t spills_left =
      DivideUp(weights.outputs, kSpillColumns) *
      DivideUp(weights.taps() * weights.channels, kWordBytes) / 3;
  for (int64_t output = 0; output < weights.outputs; output += kSpillColumns) {
    spills_left -= CountSpills(weights, output);
    if (spills_left < 0) return Word::kPair;
  }
  return Word::kQuad;
}

}  // namespace assay::cpu
