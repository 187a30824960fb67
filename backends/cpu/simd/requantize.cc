#include "backends/cpu/simd/requantize.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/requantize.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/fixed_point-inl.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// Goes through the elements as rows of a length that both a step and the
// channels divide, column by column. So every lane works however few the
// channels are, and multipliers are set up once for each column.
template <class Scale>
void RescaleColumns(const Requantization& how, int64_t channel,
                    const int32_t* sums, int64_t count, uint8_t* output) {
  constexpr int64_t kStep = kLanesOf<Bytes>;
  const Ints d;
  const Narrower narrow(how.range);
  const int64_t channels = how.channels;
  const int64_t row = channels * (kStep >> __builtin_ctzll(channels | kStep));
  const int64_t advance = kStep < channels ? kStep : kStep % channels;
  for (int64_t column = 0; column < std::min(row, count); column += kStep) {
    Scale scales[4];
    ASSAY_UNROLLED
    for (int v = 0; v < 4; ++v) {
      scales[v] = Scale(how, channel + v * kLanes);
    }
    for (int64_t i = column; i < count; i += row) {
      Quarters values;
      ASSAY_UNROLLED
      for (int v = 0; v < 4; ++v) {
        values[v] = scales[v](hn::LoadU(d, sums + i + v * kLanes));
      }
      StoreUpTo(narrow(values), Bytes(), output + i, count - i);
    }
    channel += advance;
    if (channel >= channels) channel -= channels;
  }
}

void RescaleBlock(const Requantization& how, const SumBlock& block) {
  // In the order of Rescaling.
  constexpr std::array kMethods = {
      RescaleColumns<Rescaler>, RescaleColumns<ShrinkingRescaler<true>>,
      RescaleColumns<ShrinkingRescaler<false>>, RescaleColumns<FloatRescaler>};
  const auto rescale = kMethods[static_cast<int>(how.method)];
  const int64_t channel = how.channels == 1 ? 0 : block.first_channel;
  if (block.output_stride == block.width) {
    return rescale(how, channel, block.sums, block.rows * block.width,
                   block.output);
  }
  for (int64_t row = 0; row < block.rows; ++row) {
    rescale(how, channel, block.sums + row * block.width, block.width,
            block.output + row * block.output_stride);
  }
}

void Subtract(const int32_t* sums, int32_t factor, const int32_t* terms,
              int64_t count, int32_t* output) {
  const Ints d;
  ForEachVector(count, [&](auto access, int64_t i) ASSAY_INLINED {
    access.Store(access.Load(d, sums + i) -
                     hn::Set(d, factor) * access.Load(d, terms + i),
                 d, output + i);
  });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void Requantize(Target target, const Requantization& requantization,
                const SumBlock& block) {
  ASSAY_FOR_TARGET(target, RescaleBlock)(requantization, block);
}

void SubtractMultiples(Target target, const int32_t* sums, int32_t factor,
                       const int32_t* terms, int64_t count, int32_t* output) {
  ASSAY_FOR_TARGET(target, Subtract)(sums, factor, terms, count, output);
}

}  // namespace assay::cpu
#endif
