#include "backends/cpu/simd/conversion.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/conversion.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

reference::FloatRange FindExtremes(const float* values, int64_t count) {
  const Floats d;
  FloatVector least = hn::Zero(d);
  FloatVector most = hn::Zero(d);
  ForEachVector(count, [&](auto access, int64_t i) HWY_ATTR {
    const FloatVector value = access.Load(d, values + i);
    least = Lesser(least, value);
    most = Greater(most, value);
  });
  return {hn::GetLane(hn::MinOfLanes(d, least)),
          hn::GetLane(hn::MaxOfLanes(d, most))};
}

// Stores the lowest bits.
template <class Stored>
void Quantize(FloatToByte how, const float* input, int64_t count,
              Stored* output) {
  // Adding a whole half would round this very number up to 1.
  constexpr float kBelowHalf = 0.49999997F;
  const Floats d;
  const hn::Rebind<Stored, Floats> narrow;
  ForEachVector(count, [&](auto access, int64_t i) ASSAY_INLINED {
    const FloatVector real = access.Load(d, input + i);
    const FloatVector factor = hn::Set(d, how.factor);
    const FloatVector steps =
        hn::Set(d, how.offset) + (how.divides ? real / factor : real * factor);
    const FloatVector whole =
        how.ties_to_even
            ? hn::Round(steps)
            : hn::Trunc(steps +
                        hn::CopySignToAbs(hn::Set(d, kBelowHalf), steps));
    const FloatVector limited = Limit(whole + hn::Set(d, how.zero_point),
                                      hn::Set(d, how.min), hn::Set(d, how.max));
    const IntVector stored =
        hn::ConvertTo(Ints(), hn::IfThenZeroElse(hn::IsNaN(steps), limited));
    access.Store(hn::TruncateTo(
                     narrow, hn::BitCast(hn::ScalableTag<uint32_t>(), stored)),
                 narrow, output + i);
  });
}

void WidenShorts(uint16_t flip, int32_t zero_point, float scale,
                 const uint16_t* input, int64_t count, float* output) {
  const Floats d;
  const hn::Rebind<uint16_t, Floats> narrow;
  ForEachVector(count, [&](auto access, int64_t i) ASSAY_INLINED {
    const IntVector steps =
        hn::PromoteTo(Ints(), hn::Xor(access.Load(narrow, input + i),
                                      hn::Set(narrow, flip))) -
        hn::Set(Ints(), zero_point);
    access.Store(hn::ConvertTo(d, steps) * hn::Set(d, scale), d, output + i);
  });
}

void Dequantize(ByteEncoding encoding, float scale, const uint8_t* input,
                int64_t count, float* output) {
  const Floats d;
  ForEachVector(count, [&](auto access, int64_t i) HWY_ATTR {
    const IntVector steps = LoadBytes(access, input + i, encoding.flip) -
                            hn::Set(Ints(), encoding.zero_point);
    access.Store(hn::ConvertTo(d, steps) * hn::Set(d, scale), d, output + i);
  });
}

void ScaleSums(const SumsToFloats& how, const int32_t* sums, int64_t count,
               float* output) {
  const Floats d;
  ForEachVector(count, [&](auto access, int64_t i) HWY_ATTR {
    const IntVector sum =
        access.Load(Ints(), sums + i) -
        hn::Set(Ints(), how.offset) * access.Load(Ints(), how.weight_sums + i);
    const FloatVector scale =
        hn::Set(d, how.scale) * access.Load(d, how.weight_scales + i);
    // Not fused, since the next layer's rounding would magnify the difference.
    const FloatVector real =
        hn::ConvertTo(d, sum) * scale + access.Load(d, how.biases + i);
    access.Store(
        Limit(real, hn::Set(d, how.clamp.min), hn::Set(d, how.clamp.max)), d,
        output + i);
  });
}

#if HWY_TARGET == HWY_AVX3
// Permutes words, since not every processor with AVX-512 permutes bytes. Word i
// holds the entries i and i + 128.
class TableInRegisters {
 public:
  explicit HWY_INLINE TableInRegisters(const ByteTable& table) {
    const hn::Half<Bytes> half;
    for (int i = 0; i < 4; ++i) {
      const uint8_t* low = &table[i * kLanesOf<Shorts>];
      words_[i] =
          hn::PromoteTo(Shorts(), hn::LoadU(half, low)) |
          hn::ShiftLeft<8>(hn::PromoteTo(Shorts(), hn::LoadU(half, low + 128)));
    }
  }

  HWY_INLINE hn::Vec<Bytes> operator()(hn::Vec<Bytes> index) const {
    constexpr __mmask64 kOddBytes = 0xAAAAAAAAAAAAAAAA;
    const __m512i even = WordsAt(index.raw);
    const __m512i odd = WordsAt(_mm512_srli_epi16(index.raw, 8));
    return {_mm512_mask_blend_epi8(
        _mm512_movepi8_mask(index.raw),
        _mm512_mask_blend_epi8(kOddBytes, even, _mm512_slli_epi16(odd, 8)),
        _mm512_mask_blend_epi8(kOddBytes, _mm512_srli_epi16(even, 8), odd))};
  }

 private:
  // By the low 7 bits of each word.
  HWY_INLINE __m512i WordsAt(__m512i index) const {
    return _mm512_mask_blend_epi16(
        _mm512_test_epi16_mask(index, _mm512_set1_epi16(64)),
        _mm512_permutex2var_epi16(words_[0].raw, index, words_[1].raw),
        _mm512_permutex2var_epi16(words_[2].raw, index, words_[3].raw));
  }

  hn::Vec<Shorts> words_[4];
};
#elif HWY_TARGET == HWY_AVX2
// A shuffle looks in a row of 16 entries, and gives 0 for a negative index. So
// an index meets all rows of its half up to its own, and each row holds how it
// differs from the one before.
class TableInRegisters {
 public:
  explicit HWY_INLINE TableInRegisters(const ByteTable& table) {
    const Bytes d;
    for (int row = 0; row < 2 * kRows; ++row) {
      rows_[row] = hn::LoadDup128(d, &table[row * kEntries]);
      if (row % kRows > 0)
        rows_[row] ^= hn::LoadDup128(d, &table[(row - 1) * kEntries]);
    }
  }

  HWY_INLINE hn::Vec<Bytes> operator()(hn::Vec<Bytes> index) const {
    const Bytes d;
    auto rest = index & hn::Set(d, 127);
    auto low = hn::Zero(d);
    auto high = hn::Zero(d);
    ASSAY_UNROLLED
    for (int row = 0; row < kRows; ++row, rest -= hn::Set(d, kEntries)) {
      low ^= hn::TableLookupBytesOr0(rows_[row], rest);
      high ^= hn::TableLookupBytesOr0(rows_[kRows + row], rest);
    }
    return {_mm256_blendv_epi8(low.raw, high.raw, index.raw)};
  }

 private:
  static constexpr int kEntries = 16;
  static constexpr int kRows = 8;

  hn::Vec<Bytes> rows_[2 * kRows];
};
#endif

void LookUp(const ByteTable& table, const uint8_t* input, int64_t count,
            uint8_t* output) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  const Bytes d;
  const TableInRegisters look_up(table);
  ForEachVector<kLanesOf<Bytes>>(
      count, [&](auto access, int64_t i) ASSAY_INLINED {
        access.Store(look_up(access.Load(d, input + i)), d, output + i);
      });
#else
  for (int64_t i = 0; i < count; ++i) output[i] = table[input[i]];
#endif
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

reference::FloatRange Extremes(Target target, const float* values,
                               int64_t count) {
  return ASSAY_FOR_TARGET(target, FindExtremes)(values, count);
}

void QuantizeFloats(Target target, const FloatToByte& how, const float* input,
                    int64_t count, uint8_t* output) {
  ASSAY_FOR_TARGET(target, Quantize<uint8_t>)(how, input, count, output);
}

void QuantizeToShorts(Target target, const FloatToByte& how, const float* input,
                      int64_t count, uint16_t* output) {
  ASSAY_FOR_TARGET(target, Quantize<uint16_t>)(how, input, count, output);
}

void DequantizeShorts(Target target, uint16_t flip, int32_t zero_point,
                      float scale, const uint16_t* input, int64_t count,
                      float* output) {
  ASSAY_FOR_TARGET(target, WidenShorts)(flip, zero_point, scale, input, count,
                                        output);
}

void DequantizeBytes(Target target, ByteEncoding encoding, float scale,
                     const uint8_t* input, int64_t count, float* output) {
  ASSAY_FOR_TARGET(target, Dequantize)(encoding, scale, input, count, output);
}

void DequantizeSums(Target target, const SumsToFloats& how, const int32_t* sums,
                    int64_t count, float* output) {
  ASSAY_FOR_TARGET(target, ScaleSums)(how, sums, count, output);
}

void LookUpBytes(Target target, const ByteTable& table, const uint8_t* input,
                 int64_t count, uint8_t* output) {
  ASSAY_FOR_TARGET(target, LookUp)(table, input, count, output);
}

}  // namespace assay::cpu
#endif
