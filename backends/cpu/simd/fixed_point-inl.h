// Included once for each target.
#if defined(ASSAY_BACKENDS_CPU_SIMD_FIXED_POINT_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_BACKENDS_CPU_SIMD_FIXED_POINT_INL_H_
#undef ASSAY_BACKENDS_CPU_SIMD_FIXED_POINT_INL_H_
#else
#define ASSAY_BACKENDS_CPU_SIMD_FIXED_POINT_INL_H_
#endif

#include "backends/cpu/simd/requantize.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

using Longs = hn::ScalableTag<int64_t>;
using LongVector = hn::Vec<Longs>;
// As many integers as one vector has bytes.
using Quarters = std::array<IntVector, 4>;

// The odd lanes, where hn::MulEven() reads.
HWY_INLINE IntVector OddLanes(IntVector v) { return hn::Shuffle2301(v); }

// The upper halves of the products of the even and the odd lanes, in order.
HWY_INLINE IntVector UpperHalves(LongVector even, LongVector odd) {
#if HWY_TARGET == HWY_AVX3
  return IntVector{
      _mm512_mask_shuffle_epi32(odd.raw, 0x5555, even.raw, _MM_PERM_CDAB)};
#else
  const Ints d;
  return hn::OddEven(hn::BitCast(d, odd), OddLanes(hn::BitCast(d, even)));
#endif
}

// reference::Rescale(), with a multiplier for each lane.
class Rescaler {
 public:
  Rescaler() = default;
  // First shifts left by `left_shift` more.
  HWY_INLINE Rescaler(IntVector mantissas, IntVector shifts, int left_shift = 0)
      : even_(mantissas),
        odd_(OddLanes(mantissas)),
        left_(hn::Max(shifts, hn::Zero(Ints())) + hn::Set(Ints(), left_shift)),
        right_(hn::Max(hn::Neg(shifts), hn::Zero(Ints()))),
        fraction_(hn::Not(hn::Shl(hn::Set(Ints(), -1), right_))) {}
  // For the channels from `channel` on.
  HWY_INLINE Rescaler(const Requantization& how, int64_t channel)
      : Rescaler(hn::LoadU(Ints(), &how.mantissas[channel]),
                 hn::LoadU(Ints(), &how.shifts[channel])) {}

  HWY_INLINE IntVector operator()(IntVector x) const {
    x = hn::Shl(x, left_);
    const LongVector half = hn::Set(Longs(), 1 << 30);
    const IntVector high = UpperHalves(
        hn::ShiftLeft<1>(hn::Add(hn::MulEven(x, even_), half)),
        hn::ShiftLeft<1>(hn::Add(hn::MulEven(OddLanes(x), odd_), half)));
    // Negative where the fraction that is shifted out rounds the result up.
    const IntVector margin =
        hn::Sub(hn::Sub(hn::ShiftRight<1>(fraction_), hn::ShiftRight<31>(high)),
                hn::And(high, fraction_));
    return hn::Sub(hn::Shr(high, right_), hn::ShiftRight<31>(margin));
  }

 private:
  IntVector even_, odd_, left_, right_, fraction_;
};

// The same in half the steps, for shifts below 0: both roundings then merge
// into one addition. Unless `kSigned`, only positive results are right.
template <bool kSigned>
class ShrinkingRescaler {
 public:
  ShrinkingRescaler() = default;
  HWY_INLINE ShrinkingRescaler(const Requantization& how, int64_t channel)
      : even_(hn::LoadU(Ints(), &how.mantissas[channel])),
        odd_(hn::LoadU(Ints(), &how.mantissas[channel + 1])),
        right_(hn::Not(hn::LoadU(Ints(), &how.shifts[channel]))),
        even_rounding_(
            hn::LoadU(Longs(), &how.roundings[how.RoundingIndex(channel)])),
        odd_rounding_(hn::LoadU(
            Longs(), &how.roundings[how.RoundingIndex(channel + 1)])) {}

  HWY_INLINE IntVector operator()(IntVector x) const {
    return hn::Shr(UpperHalves(Product(x, even_, even_rounding_),
                               Product(OddLanes(x), odd_, odd_rounding_)),
                   right_);
  }

 private:
  // Of the even lanes. Below zero, the second rounding takes halves downward.
  static HWY_INLINE LongVector Product(IntVector x, IntVector mantissas,
                                       LongVector rounding) {
    const Longs d;
    if constexpr (kSigned) {
      rounding -= hn::And(hn::BitCast(d, x), hn::Set(d, int64_t{1} << 31));
    }
    return hn::MulEven(x, mantissas) + rounding;
  }

  IntVector even_, odd_, right_;
  LongVector even_rounding_, odd_rounding_;
};

class FloatRescaler {
 public:
  FloatRescaler() = default;
  HWY_INLINE FloatRescaler(const Requantization& how, int64_t channel)
      : scales_(hn::LoadU(Floats(), &how.scales[channel])) {}

  HWY_INLINE IntVector operator()(IntVector x) const {
    const Floats d;
    // x86 converts all that overflows to the lowest integer.
    const FloatVector real =
        hn::Min(hn::ConvertTo(d, x) * scales_, hn::Set(d, 256));
#if HWY_TARGET == HWY_AVX3
    return IntVector{_mm512_cvtps_epi32(real.raw)};
#elif HWY_TARGET == HWY_AVX2
    return IntVector{_mm256_cvtps_epi32(real.raw)};
#else
    return hn::NearestInt(real);
#endif
  }

 private:
  FloatVector scales_;
};

// Adds the zero point, clamps and narrows.
class Narrower {
 public:
  explicit HWY_INLINE Narrower(ByteRange range)
      : zero_point_(hn::Set(Shorts(), range.encoding.zero_point)),
        min_(hn::Set(Bytes(), range.min)),
        max_(hn::Set(Bytes(), range.max)),
        flip_(hn::Set(Bytes(), range.encoding.flip)) {}

  HWY_INLINE hn::Vec<Bytes> operator()(const Quarters& values) const {
    return hn::Xor(hn::Clamp(Saturate(values), min_, max_), flip_);
  }

 private:
  HWY_INLINE hn::Vec<Bytes> Saturate(const Quarters& values) const {
    const Shorts d;
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    // Packing works within 128-bit blocks. One permutation undoes both rounds.
    const auto low = hn::SaturatedAdd(
        hn::ReorderDemote2To(d, values[0], values[1]), zero_point_);
    const auto high = hn::SaturatedAdd(
        hn::ReorderDemote2To(d, values[2], values[3]), zero_point_);
#if HWY_TARGET == HWY_AVX3
    const IntVector packed{_mm512_packus_epi16(low.raw, high.raw)};
    constexpr int32_t kOrder[] = {0, 4, 8,  12, 1, 5, 9,  13,
                                  2, 6, 10, 14, 3, 7, 11, 15};
#else
    const IntVector packed{_mm256_packus_epi16(low.raw, high.raw)};
    constexpr int32_t kOrder[] = {0, 4, 1, 5, 2, 6, 3, 7};
#endif
    return hn::BitCast(
        Bytes(),
        hn::TableLookupLanes(packed, hn::SetTableIndices(Ints(), kOrder)));
#else
    const auto narrow = [&](IntVector low, IntVector high) HWY_ATTR {
      const hn::Half<Shorts> half;
      const auto both =
          hn::Combine(d, hn::DemoteTo(half, high), hn::DemoteTo(half, low));
      return hn::DemoteTo(hn::Half<Bytes>(),
                          hn::SaturatedAdd(both, zero_point_));
    };
    return hn::Combine(Bytes(), narrow(values[2], values[3]),
                       narrow(values[0], values[1]));
#endif
  }

  hn::Vec<Shorts> zero_point_;
  hn::Vec<Bytes> min_, max_, flip_;
};

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
