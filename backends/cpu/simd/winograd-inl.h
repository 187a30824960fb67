// Included once for each target.
#if defined(ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_INL_H_
#undef ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_INL_H_
#else
#define ASSAY_BACKENDS_CPU_SIMD_WINOGRAD_INL_H_
#endif

#include <array>
#include <type_traits>

#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

// Winograd's transforms along one axis, for floats and for integers that wrap.

// factor * a + b.
template <class V>
HWY_INLINE V Scaled(hn::TFromV<V> factor, V a, V b) {
  const V factors = hn::Set(hn::DFromV<V>(), factor);
  if constexpr (std::is_same_v<V, FloatVector>) {
    return hn::MulAdd(factors, a, b);
  } else {
    return factors * a + b;
  }
}

// The points are 0, 1, -1 and infinity.
template <class V>
HWY_INLINE std::array<V, 4> ToPoints(const std::array<V, 4>& x) {
  return {x[0] - x[2], x[1] + x[2], x[2] - x[1], x[3] - x[1]};
}

// With a stride of 2, even inputs meet two taps, and give the points 0, 1 and
// infinity. Odd ones meet only the middle tap, and stay as they are.
template <class V>
HWY_INLINE std::array<V, 5> ToPoints(const std::array<V, 5>& x) {
  return {x[0] - x[2], x[2], x[4] - x[2], x[1], x[3]};
}

// The points are 0, 1, -1, 2, -2 and infinity.
template <class V>
HWY_INLINE std::array<V, 6> ToPoints(const std::array<V, 6>& x) {
  const V even1 = Scaled(-4, x[2], x[4]);
  const V odd1 = Scaled(-4, x[1], x[3]);
  const V even2 = x[4] - x[2];
  const V odd2 = x[3] - x[1];
  return {Scaled(4, x[0] - x[2], even2),
          even1 + odd1,
          even1 - odd1,
          Scaled(2, odd2, even2),
          Scaled(-2, odd2, even2),
          Scaled(-4, odd2, x[5] - x[3])};
}

template <int kOutputs, class V>
HWY_INLINE std::array<V, kOutputs> FromPoints(const std::array<V, 4>& p) {
  if constexpr (kOutputs == 2) {
    return {p[0] + p[1] + p[2], p[1] - p[2] + p[3]};
  } else {
    const V even = p[1] + p[2];
    return {p[0] + even, p[1] - p[2], even + p[3]};
  }
}

template <int kOutputs, class V>
HWY_INLINE std::array<V, 2> FromPoints(const std::array<V, 5>& p) {
  return {p[0] + p[1] + p[3], p[1] + p[2] + p[4]};
}

template <int kOutputs, class V>
HWY_INLINE std::array<V, kOutputs> FromPoints(const std::array<V, 6>& p) {
  const V even1 = p[1] + p[2];
  const V odd1 = p[1] - p[2];
  const V even2 = p[3] + p[4];
  const V odd2 = p[3] - p[4];
  if constexpr (kOutputs == 2) {
    return {p[0] + even1 + even2, Scaled(2, odd2, odd1) + p[5]};
  } else if constexpr (kOutputs == 3) {
    return {p[0] + even1 + even2, Scaled(2, odd2, odd1),
            Scaled(4, even2, even1) + p[5]};
  } else {
    return {p[0] + even1 + even2, Scaled(2, odd2, odd1),
            Scaled(4, even2, even1), Scaled(8, odd2, odd1) + p[5]};
  }
}

template <int kCount, class Element>
HWY_INLINE auto Gather(const Element& element) {
  std::array<decltype(element(0)), kCount> line;
  ASSAY_UNROLLED
  for (int i = 0; i < kCount; ++i) line[i] = element(i);
  return line;
}

// Has `store(point, vector)` take the points of what `load(pixel)` gives.
template <int kInputs, class Load, class Store>
HWY_INLINE void ToPointsOfPatch(const Load& load, const Store& store) {
  const auto rows = Gather<kInputs>([&](int y) ASSAY_INLINED {
    return ToPoints(Gather<kInputs>(
        [&](int x) ASSAY_INLINED { return load(y * kInputs + x); }));
  });
  ASSAY_UNROLLED
  for (int x = 0; x < kInputs; ++x) {
    const auto column = ToPoints(
        Gather<kInputs>([&](int y) ASSAY_INLINED { return rows[y][x]; }));
    ASSAY_UNROLLED
    for (int y = 0; y < kInputs; ++y) store(y * kInputs + x, column[y]);
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
