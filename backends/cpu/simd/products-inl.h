// Included once for each target.
#if defined(ASSAY_BACKENDS_CPU_SIMD_PRODUCTS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_BACKENDS_CPU_SIMD_PRODUCTS_INL_H_
#undef ASSAY_BACKENDS_CPU_SIMD_PRODUCTS_INL_H_
#else
#define ASSAY_BACKENDS_CPU_SIMD_PRODUCTS_INL_H_
#endif

#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

// Each of these multiplies what two vectors hold in each 32-bit lane, and adds
// the products to that lane of `sum`. None saturates.

struct FloatProduct {
  using Sum = float;
  template <class V>
  static HWY_INLINE V Add(V sum, V input, V weights) {
    return hn::MulAdd(input, weights, sum);
  }
};

// Two int16 by two int16.
struct PairProduct {
  using Sum = int32_t;
  template <class V>
  static HWY_INLINE V Add(V sum, V input, V weights) {
    const hn::DFromV<V> d;
    const hn::Repartition<int16_t, decltype(d)> pairs;
    V rest = hn::Zero(d);
    const V first = hn::ReorderWidenMulAccumulate(d, hn::BitCast(pairs, input),
                                                  hn::BitCast(pairs, weights),
                                                  hn::Zero(d), rest);
    V result = hn::Add(sum, hn::RearrangeToOddPlusEven(first, rest));
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    // Or the compiler puts off the additions, and runs out of registers.
    asm volatile("" : "+v"(result.raw));
#endif
    return result;
  }
};

// Four uint8 inputs by four int8 weights, which must be an exact part: see
// byte_words.h. Only for AVX2.
struct SpillingQuadProduct {
  using Sum = int32_t;
#if HWY_TARGET == HWY_AVX2
  static HWY_INLINE IntVector Add(IntVector sum, IntVector input,
                                  IntVector weights) {
    return PairProduct::Add(
        sum, IntVector{_mm256_maddubs_epi16(input.raw, weights.raw)},
        hn::BitCast(Ints(), hn::Set(Shorts(), 1)));
  }
#endif
};

#if HWY_TARGET == HWY_AVX3
// Highway 1.0.3 has no VNNI operations, and its AVX3_DL target asks the
// compiler for the VEX form of them, which most AVX-512 processors lack.

struct VnniPairProduct {
  using Sum = int32_t;
  template <class V>
  static HWY_INLINE V Add(V sum, V input, V weights) {
    asm("vpdpwssd %2, %1, %0"
        : "+v"(sum.raw)
        : "v"(input.raw), "v"(weights.raw));
    return sum;
  }
};

// Four uint8 inputs by four int8 weights.
struct VnniQuadProduct {
  using Sum = int32_t;
  template <class V>
  static HWY_INLINE V Add(V sum, V input, V weights) {
    asm("vpdpbusd %2, %1, %0"
        : "+v"(sum.raw)
        : "v"(input.raw), "v"(weights.raw));
    return sum;
  }
};
#endif

// Calls `use` with the product that the target has for a word.
template <class Use>
HWY_INLINE void WithProduct([[maybe_unused]] Target target, Word word,
                            const Use& use) {
  if (word == Word::kFloat) return use(FloatProduct());
#if HWY_TARGET == HWY_AVX3
  if (word == Word::kQuad) return use(VnniQuadProduct());
  if (target == Target::kAvx512Vnni) return use(VnniPairProduct());
#endif
  use(PairProduct());
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
