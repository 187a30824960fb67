#include "backends/cpu/simd/depthwise.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/depthwise.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/products-inl.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// A column is one vector of kRows rows, which share their weights.
struct FloatColumn {
  static constexpr int kMaxRows = HWY_TARGET == HWY_EMU128 ? 2 : 8;
  static constexpr int64_t kWidth = kLanes;

  template <int kRows>
  static HWY_INLINE void Sum(const DepthwiseTask& task, int64_t row, int64_t i,
                             int64_t channel) {
    const Floats d;
    const std::byte* input =
        task.input + row * task.input_stride + i * sizeof(float);
    const float* weights = static_cast<const float*>(task.weights) + channel;
    FloatVector sums[kRows];
    ASSAY_UNROLLED
    for (FloatVector& sum : sums) {
      sum = hn::LoadU(d, static_cast<const float*>(task.biases) + channel);
    }
    for (const int64_t tap : task.taps) {
      const FloatVector weight = hn::LoadU(d, weights);
      weights += task.table_size;
      ASSAY_UNROLLED
      for (int r = 0; r < kRows; ++r) {
        const auto* from =
            reinterpret_cast<const float*>(input + tap + r * task.input_stride);
        sums[r] = hn::MulAdd(hn::LoadU(d, from), weight, sums[r]);
      }
    }
    float* output =
        static_cast<float*>(task.output) + row * task.output_stride + i;
    ASSAY_UNROLLED
    for (int r = 0; r < kRows; ++r) {
      StoreUpTo(Limit(sums[r], hn::Set(d, task.min), hn::Set(d, task.max)), d,
                output + r * task.output_stride, task.width - i);
    }
  }
};

// Two vectors of int16 as pairs. Interleaving works within 128-bit blocks, so
// `low` has the first four pairs of each block and `high` the other four.
struct Pairs {
  IntVector low;
  IntVector high;
};

HWY_INLINE Pairs LoadPairs(const void* first, const void* second) {
  const Shorts d;
  const auto a = hn::LoadU(d, static_cast<const int16_t*>(first));
  const auto b = hn::LoadU(d, static_cast<const int16_t*>(second));
  return {hn::BitCast(Ints(), hn::InterleaveLower(d, a, b)),
          hn::BitCast(Ints(), hn::InterleaveUpper(d, a, b))};
}

HWY_INLINE Pairs InChannelOrder(Pairs sums) {
#if HWY_TARGET == HWY_AVX3
  const __m512i low = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
  const __m512i high = _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15);
  return {{_mm512_permutex2var_epi64(sums.low.raw, low, sums.high.raw)},
          {_mm512_permutex2var_epi64(sums.low.raw, high, sums.high.raw)}};
#elif HWY_TARGET == HWY_AVX2
  return {hn::ConcatLowerLower(Ints(), sums.high, sums.low),
          hn::ConcatUpperUpper(Ints(), sums.high, sums.low)};
#else
  return sums;
#endif
}

template <class Product>
struct PairColumn {
  static constexpr int kMaxRows = HWY_TARGET == HWY_EMU128 ? 1 : 4;
  static constexpr int64_t kWidth = kLanesOf<Shorts>;

  template <int kRows>
  static HWY_INLINE void Sum(const DepthwiseTask& task, int64_t row, int64_t i,
                             int64_t channel) {
    const std::byte* input =
        task.input + row * task.input_stride + i * sizeof(int16_t);
    const int16_t* weights =
        static_cast<const int16_t*>(task.weights) + channel;
    Pairs sums[kRows];
    ASSAY_UNROLLED
    for (Pairs& sum : sums) sum = {hn::Zero(Ints()), hn::Zero(Ints())};
    for (size_t tap = 0; tap < task.taps.size(); tap += 2) {
      const Pairs weight = LoadPairs(weights, weights + task.table_size);
      weights += 2 * task.table_size;
      const std::byte* first = input + task.taps[tap];
      const std::byte* second = input + task.taps[tap + 1];
      ASSAY_UNROLLED
      for (int r = 0; r < kRows; ++r) {
        const Pairs values = LoadPairs(first + r * task.input_stride,
                                       second + r * task.input_stride);
        sums[r] = {Product::Add(sums[r].low, values.low, weight.low),
                   Product::Add(sums[r].high, values.high, weight.high)};
      }
    }
    const Ints d;
    const int32_t* biases = static_cast<const int32_t*>(task.biases) + channel;
    const Pairs bias = {hn::LoadU(d, biases), hn::LoadU(d, biases + kLanes)};
    int32_t* output =
        static_cast<int32_t*>(task.output) + row * task.output_stride + i;
    const int64_t room = task.width - i;
    ASSAY_UNROLLED
    for (int r = 0; r < kRows; ++r) {
      const Pairs sum = InChannelOrder(sums[r]);
      int32_t* to = output + r * task.output_stride;
      StoreUpTo(hn::Add(sum.low, bias.low), d, to, room);
      if (room > kLanes) {
        StoreUpTo(hn::Add(sum.high, bias.high), d, to + kLanes, room - kLanes);
      }
    }
  }
};

// Leftover rows go to ever shorter columns. `task` is a copy, which stores
// cannot alias.
template <class Column, int kRows = Column::kMaxRows>
HWY_NOINLINE void SumRows(const DepthwiseTask& shared_task, int64_t row) {
  const DepthwiseTask task = shared_task;
  const int64_t advance = Column::kWidth % task.channels;
  for (; row + kRows <= task.rows; row += kRows) {
    for (int64_t i = 0, channel = 0; i < task.width; i += Column::kWidth) {
      Column::template Sum<kRows>(task, row, i, channel);
      channel += advance;
      if (channel >= task.channels) channel -= task.channels;
    }
  }
  if constexpr (kRows > 1) {
    if (row < task.rows) SumRows<Column, kRows / 2>(shared_task, row);
  }
}

void SumTaps([[maybe_unused]] Target target, Word word,
             const DepthwiseTask& task) {
  if (word == Word::kFloat) return SumRows<FloatColumn>(task, 0);
#if HWY_TARGET == HWY_AVX3
  if (target == Target::kAvx512Vnni) {
    return SumRows<PairColumn<VnniPairProduct>>(task, 0);
  }
#endif
  SumRows<PairColumn<PairProduct>>(task, 0);
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void Depthwise(Target target, Word word, const DepthwiseTask& task) {
  ASSAY_FOR_TARGET(target, SumTaps)(target, word, task);
}

}  // namespace assay::cpu
#endif
