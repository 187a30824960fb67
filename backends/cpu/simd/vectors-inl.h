// Included once for each target.
#if defined(ASSAY_BACKENDS_CPU_SIMD_VECTORS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_BACKENDS_CPU_SIMD_VECTORS_INL_H_
#undef ASSAY_BACKENDS_CPU_SIMD_VECTORS_INL_H_
#else
#define ASSAY_BACKENDS_CPU_SIMD_VECTORS_INL_H_
#endif

#include <array>
#include <cstdint>
#include <cstring>

#include "backends/cpu/simd/target.h"
#include "hwy/highway.h"

// `function` as compiled for `target`.
#undef ASSAY_FOR_TARGET
#define ASSAY_FOR_TARGET(target, function)                       \
  (std::array<decltype(&HWY_STATIC_DISPATCH(function)), 4>{      \
      &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), \
      HWY_CHOOSE_AVX3(function),                                 \
      HWY_CHOOSE_AVX3(function)}[static_cast<int>(target)])

// A loop over registers must be unrolled for them to stay registers.
#undef ASSAY_UNROLLED
#define ASSAY_UNROLLED _Pragma("GCC unroll 32")
// So must a lambda be inlined.
#undef ASSAY_INLINED
#define ASSAY_INLINED HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Ints = hn::ScalableTag<int32_t>;
using Shorts = hn::ScalableTag<int16_t>;
using Bytes = hn::ScalableTag<uint8_t>;
// A byte for each lane of Ints.
using NarrowBytes = hn::Rebind<uint8_t, Ints>;
using FloatVector = hn::Vec<Floats>;
using IntVector = hn::Vec<Ints>;

template <class D>
inline constexpr int64_t kLanesOf = hn::MaxLanes(D());
inline constexpr int64_t kLanes = kLanesOf<Floats>;
inline constexpr bool kIsAvx512 = HWY_TARGET == HWY_AVX3;
inline constexpr bool kIsX86 = kIsAvx512 || HWY_TARGET == HWY_AVX2;

// Copies fewer than 2 * kPiece bytes without a call.
template <size_t kPiece>
HWY_INLINE void CopyShort(const void* from, void* to, size_t bytes) {
  if (bytes >= kPiece) {
    std::memcpy(to, from, kPiece);
    std::memcpy(static_cast<char*>(to) + bytes - kPiece,
                static_cast<const char*>(from) + bytes - kPiece, kPiece);
  } else if constexpr (kPiece > 1) {
    CopyShort<kPiece / 2>(from, to, bytes);
  }
}

// Loads and stores all lanes.
struct Whole {
  template <class D>
  HWY_INLINE hn::Vec<D> Load(D d, const hn::TFromD<D>* from) const {
    return hn::LoadU(d, from);
  }
  template <class D>
  HWY_INLINE void Store(hn::Vec<D> v, D d, hn::TFromD<D>* to) const {
    hn::StoreU(v, d, to);
  }
  // `v` in the lanes that are accessed, and `rest` in the others.
  template <class V>
  HWY_INLINE V Or(V v, V /*rest*/) const {
    return v;
  }
};

// Loads and stores the first `count` lanes, and touches no other memory.
// Highway's masked operations promise that only with AVX-512. On AVX2, its load
// of whole words is a vmaskmov, which the tests hold to it between guard pages.
// A copy in pieces would stall the load that follows it.
struct Part {
  int64_t count;

  template <class D>
  HWY_INLINE hn::Vec<D> Load(D d, const hn::TFromD<D>* from) const {
    if constexpr (kIsAvx512 ||
                  (kIsX86 && sizeof(*from) >= 4 && kLanesOf<D> >= 4)) {
      return hn::MaskedLoad(hn::FirstN(d, count), d, from);
    } else {
      hn::TFromD<D> lanes[kLanesOf<D>] = {};
      CopyShort<sizeof(lanes) / 2>(from, lanes, count * sizeof(*from));
      return hn::LoadU(d, lanes);
    }
  }
  template <class D>
  HWY_INLINE void Store(hn::Vec<D> v, D d, hn::TFromD<D>* to) const {
    if constexpr (kIsAvx512) {
      hn::BlendedStore(v, hn::FirstN(d, count), d, to);
    } else {
      hn::TFromD<D> lanes[kLanesOf<D>];
      hn::StoreU(v, d, lanes);
      CopyShort<sizeof(lanes) / 2>(lanes, to, count * sizeof(*to));
    }
  }
  template <class V>
  HWY_INLINE V Or(V v, V rest) const {
    return hn::IfThenElse(hn::FirstN(hn::DFromV<V>(), count), v, rest);
  }
};

// Stores as many lanes as there is `room` for.
template <class D>
HWY_INLINE void StoreUpTo(hn::Vec<D> v, D d, hn::TFromD<D>* to, int64_t room) {
  if (HWY_LIKELY(room >= kLanesOf<D>)) {
    hn::StoreU(v, d, to);
  } else {
    Part{room}.Store(v, d, to);
  }
}

// Calls `step(access, i)` for vectors that cover [0, count), where `access` is
// Whole or Part. The last vector may overlap the one before it, so a step must
// not read what a step writes.
template <int64_t kWidth = kLanes, class Step>
HWY_INLINE void ForEachVector(int64_t count, const Step& step) {
  if (count < kWidth) {
    if (count > 0) step(Part{count}, 0);
    return;
  }
  for (int64_t i = 0; i < count; i += kWidth) {
    step(Whole(), HWY_MIN(i, count - kWidth));
  }
}

// The same with no overlap.
template <class Step>
HWY_INLINE void ForEachVectorOnce(int64_t count, const Step& step) {
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) step(Whole(), i);
  if (i < count) step(Part{count - i}, i);
}

// As std::max and std::min, which give `a` if either is NaN. So do x86's
// instructions, with the operands swapped.
template <class V>
HWY_INLINE V Greater(V a, V b) {
  return kIsX86 ? hn::Max(b, a) : hn::IfThenElse(hn::Lt(a, b), b, a);
}
template <class V>
HWY_INLINE V Lesser(V a, V b) {
  return kIsX86 ? hn::Min(b, a) : hn::IfThenElse(hn::Lt(b, a), b, a);
}

// Unlike hn::Clamp, keeps a NaN.
template <class V>
HWY_INLINE V Limit(V v, V low, V high) {
  return Lesser(Greater(v, low), high);
}

// Bytes as 32-bit integers, after an exclusive or with `flip`.
template <class Access>
HWY_INLINE IntVector LoadBytes(Access access, const uint8_t* from,
                               uint8_t flip) {
  const NarrowBytes d;
  return hn::PromoteTo(Ints(), hn::Xor(access.Load(d, from), hn::Set(d, flip)));
}

// Stores the lowest byte of each lane.
template <class Access>
HWY_INLINE void StoreBytes(Access access, IntVector values, uint8_t* to) {
  const NarrowBytes d;
  access.Store(
      hn::TruncateTo(d, hn::BitCast(hn::ScalableTag<uint32_t>(), values)), d,
      to);
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
