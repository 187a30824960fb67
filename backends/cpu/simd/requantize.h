#ifndef ASSAY_BACKENDS_CPU_SIMD_REQUANTIZE_H_
#define ASSAY_BACKENDS_CPU_SIMD_REQUANTIZE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/cpu/simd/copy_rows.h"
#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// How an 8-bit result is stored. The bounds apply before the flip back.
struct ByteRange {
  ByteEncoding encoding;
  uint8_t min = 0;
  uint8_t max = 255;
};

// Entries at the end of a table by channel that repeat its start, so that a
// step of a kernel may begin at any channel.
inline constexpr int64_t kWraparound = kMaxVectorBytes;

// How sums are scaled. The first three round as reference::Rescale() does.
enum class Rescaling : uint8_t {
  kGeneral,
  // Every shift is negative.
  kShrinking,
  // That, and the range starts at the zero point or above.
  kPositive,
  // By a float product, whose halves round to even.
  kFloat,
};

// From 32-bit sums to an 8-bit tensor.
struct Requantization {
  // Those of the even channels come first, so that a vector of 64-bit lanes
  // finds its own side by side.
  size_t RoundingIndex(size_t channel) const {
    return channel / 2 + channel % 2 * (roundings.size() / 2);
  }

  Rescaling method = Rescaling::kGeneral;
  // The multipliers repeat after this many elements.
  int64_t channels = 1;
  ByteRange range;

  // The tables that the method needs, each with over kWraparound more entries.
  std::vector<int32_t> mantissas;
  std::vector<int32_t> shifts;
  // What both roundings add to a product, where the shift is negative.
  std::vector<int64_t> roundings;
  std::vector<float> scales;
};

// A dense block of sums, which is read up to kWraparound past its end, and its
// place in the output.
struct SumBlock {
  const int32_t* sums;
  int64_t rows;
  int64_t width;
  int64_t first_channel = 0;
  uint8_t* output;
  int64_t output_stride;
};

void Requantize(Target target, const Requantization& requantization,
                const SumBlock& block);

// output = sums - factor * terms, which wraps.
void SubtractMultiples(Target target, const int32_t* sums, int32_t factor,
                       const int32_t* terms, int64_t count, int32_t* output);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_REQUANTIZE_H_
