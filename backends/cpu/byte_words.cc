#include "backends/cpu/byte_words.h"

#include <algorithm>
#include <bit>

#include "backends/cpu/memory.h"

namespace assay::cpu {
namespace {

// Returns as much of a pair as is exact, and leaves the rest. That is in
// `second`, as far as `first` is an int8.
std::array<WeightLanes, 2> TakeExactPair(WeightLanes& first,
                                         WeightLanes& second) {
  // Times 255, it fits in 16 bits.
  constexpr int kMost = 128;
  std::array<WeightLanes, 2> part;
  for (int i = 0; i < kSpillColumns; ++i) {
    const int a = std::clamp<int>(first[i], INT8_MIN, INT8_MAX);
    part[0][i] = static_cast<int16_t>(a);
    part[1][i] = static_cast<int16_t>(
        std::clamp<int>(second[i], -kMost - std::min(a, 0),
                        std::min(kMost - std::max(a, 0), INT8_MAX)));
  }
  for (int i = 0; i < kSpillColumns; ++i)
    first[i] = static_cast<int16_t>(first[i] - part[0][i]);
  for (int i = 0; i < kSpillColumns; ++i)
    second[i] = static_cast<int16_t>(second[i] - part[1][i]);
  return part;
}

// Of the outputs that share a vector with `first`, as if they were one run.
int64_t CountSpills(const Weights& weights, int64_t first) {
  std::vector<WeightLanes> run(
      RoundUp(weights.taps() * weights.channels, kWordBytes));
  for (int64_t i = 0; i < std::min(kSpillColumns, weights.outputs - first);
       ++i) {
    const int32_t zero_point = weights.ZeroPoint(first + i);
    for (int64_t tap = 0, k = 0; tap < weights.taps(); ++tap) {
      for (int64_t c = 0; c < weights.channels; ++c, ++k) {
        run[k][i] = static_cast<int16_t>(
            weights.Stored(weights.Index(first + i, tap, c)) - zero_point);
      }
    }
  }
  std::vector<Spill> spills;
  TakeOutSpills(run, 0, spills);
  return std::ssize(spills);
}

}  // namespace

// A spill may start at any byte. From the second of a pair on, it also serves
// the next two pairs.
void TakeOutSpills(std::span<WeightLanes> run, int32_t index,
                   std::vector<Spill>& spills) {
  const int64_t size = std::ssize(run);
  std::vector<WeightLanes> rest(run.begin(), run.end());
  for (int64_t k = 0, served = 0; k < size; k += 2) {
    const int64_t keeps = k + 1 == served ? k + 1 : k;
    const int64_t yields = keeps ^ 1;
    const auto part = TakeExactPair(rest[keeps], rest[yields]);
    run[keeps] = part[0];
    run[yields] = part[1];
    if (k >= served && rest[yields] != WeightLanes())
      served = yields + kWordBytes;
  }
  for (int64_t k = 0; k < size; ++k) {
    while (rest[k] != WeightLanes()) {
      const int64_t at = std::min(k, size - kWordBytes);
      const auto low = TakeExactPair(rest[at], rest[at + 1]);
      const auto high = TakeExactPair(rest[at + 2], rest[at + 3]);
      const WeightLanes word[] = {low[0], low[1], high[0], high[1]};
      spills.push_back({index, static_cast<int32_t>(at), AsQuads(word)});
    }
  }
}

std::array<int32_t, kSpillColumns> AsQuads(const WeightLanes* weights) {
  std::array<std::array<int8_t, kWordBytes>, kSpillColumns> quads;
  for (int i = 0; i < kSpillColumns; ++i) {
    for (int k = 0; k < kWordBytes; ++k)
      quads[i][k] = static_cast<int8_t>(weights[k][i]);
  }
  return std::bit_cast<std::array<int32_t, kSpillColumns>>(quads);
}

Word WordWithoutSpills(const Weights& weights, Target target) {
  const int32_t middle = weights.dtype == DataType::kUint8 ? 128 : 0;
  const bool fits_bytes = weights.ZeroPoint(0) == middle &&
                          std::ranges::count(weights.zero_points, middle) ==
                              std::ssize(weights.zero_points);
  return target == Target::kAvx512Vnni && fits_bytes ? Word::kQuad
                                                     : Word::kPair;
}

Word FastestWord(const Weights& weights, Target target) {
  // Bounds the memory for finding spills.
  constexpr int64_t kMaxDepth = 1 << 16;
  const int64_t depth = weights.taps() * weights.channels;
  if (target != Target::kAvx2 || weights.is_float() || weights.channels < 3 ||
      depth > kMaxDepth)
    return WordWithoutSpills(weights, target);
  // A quad takes three instructions, and its two pairs four.
  int64_t spills_left = DivideUp(weights.outputs, kSpillColumns) *
                        DivideUp(depth, kWordBytes) / 3;
  for (int64_t output = 0; output < weights.outputs; output += kSpillColumns) {
    spills_left -= CountSpills(weights, output);
    if (spills_left < 0) return Word::kPair;
  }
  return Word::kQuad;
}

}  // namespace assay::cpu
