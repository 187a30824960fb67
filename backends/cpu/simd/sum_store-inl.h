// Included once for each target.
#if defined(ASSAY_BACKENDS_CPU_SIMD_SUM_STORE_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_BACKENDS_CPU_SIMD_SUM_STORE_INL_H_
#undef ASSAY_BACKENDS_CPU_SIMD_SUM_STORE_INL_H_
#else
#define ASSAY_BACKENDS_CPU_SIMD_SUM_STORE_INL_H_
#endif

#include <bit>
#include <type_traits>

#include "backends/cpu/simd/fixed_point-inl.h"
#include "backends/cpu/simd/sum_store.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

// The part of a SumStore's matrix that a microkernel holds in registers.
struct SumPlace {
  int64_t row;
  int64_t column;
  // How many are stored. Only a tile's last vector may lack columns.
  int64_t rows;
  int64_t columns;
};

// Stores one vector of columns as floats or as int32.
template <class D, class Access, int kRows>
HWY_INLINE void StoreColumn(const SumStore& store, const SumPlace& place,
                            int64_t column, Access access,
                            hn::Vec<D> (&sums)[kRows]) {
  using Sum = hn::TFromD<D>;
  const D d;
  column += place.column;
  Sum* to = static_cast<Sum*>(store.output) + place.row * store.stride + column;
  if constexpr (std::is_same_v<Sum, float>) {
    if (store.residual != nullptr) {
      const float* from =
          store.residual + place.row * store.residual_stride + column;
      ASSAY_UNROLLED
      for (int r = 0; r < kRows; ++r) {
        if (r < place.rows)
          sums[r] += access.Load(d, from + r * store.residual_stride);
      }
    }
    ASSAY_UNROLLED
    for (hn::Vec<D>& sum : sums)
      sum = Limit(sum, hn::Set(d, store.min), hn::Set(d, store.max));
  }
  ASSAY_UNROLLED
  for (int r = 0; r < kRows; ++r) {
    if (r < place.rows) access.Store(sums[r], d, to + r * store.stride);
  }
}

// The same for the vector that the columns end in.
template <class D, int kRows>
HWY_INLINE void StoreLastColumn(const SumStore& store, const SumPlace& place,
                                int64_t column, hn::Vec<D> (&sums)[kRows]) {
  if (!kIsAvx512 && place.columns - column == kLanesOf<D>) {
    StoreColumn<D>(store, place, column, Whole(), sums);
  } else {
    StoreColumn<D>(store, place, column, Part{place.columns - column}, sums);
  }
}

// Calls `use` with the type that rescales for a method other than kGeneral.
template <class Use>
HWY_INLINE void WithRescaler(const Requantization& how, const Use& use) {
  if (how.method == Rescaling::kPositive)
    return use(std::type_identity<ShrinkingRescaler<false>>());
  if (how.method == Rescaling::kShrinking)
    return use(std::type_identity<ShrinkingRescaler<true>>());
  use(std::type_identity<FloatRescaler>());
}

// Stores rescaled sums as rows of `columns` bytes. Narrowing takes four vectors
// at a time, so short rows share a turn.
template <int kVectors, int kRows>
HWY_INLINE void NarrowTile(const Narrower& narrow,
                           const IntVector (&sums)[kVectors][kRows],
                           int64_t columns, uint8_t* output, int64_t stride) {
  constexpr int kSlots = std::bit_ceil(unsigned{kVectors});
  constexpr int kRowsInTurn = 4 / kSlots;
  const hn::CappedTag<uint8_t, kSlots * kLanes> row_bytes;
  const bool dense = stride == kSlots * kLanes && columns == stride;
  ASSAY_UNROLLED
  for (int first = 0; first < kRows; first += kRowsInTurn) {
    Quarters values;
    ASSAY_UNROLLED
    for (int i = 0; i < 4; ++i) {
      values[i] = sums[HWY_MIN(i % kSlots, kVectors - 1)]
                      [HWY_MIN(first + i / kSlots, kRows - 1)];
    }
    const hn::Vec<Bytes> bytes = narrow(values);
    if (kRowsInTurn > 1 && first + kRowsInTurn <= kRows && dense) {
      hn::StoreU(bytes, Bytes(), output + first * stride);
      continue;
    }
    HWY_ALIGN uint8_t rows[kRowsInTurn][kSlots * kLanes];
    hn::Store(bytes, Bytes(), rows[0]);
    const auto store = [&](auto access) ASSAY_INLINED {
      ASSAY_UNROLLED
      for (int r = 0; r < HWY_MIN(kRowsInTurn, kRows - first); ++r)
        access.Store(hn::Load(row_bytes, rows[r]), row_bytes,
                     output + (first + r) * stride);
    };
    columns == kSlots* kLanes ? store(Whole()) : store(Part{columns});
  }
}

// Of a whole tile, for a store that has a `requantization`.
template <int kVectors, int kRows>
HWY_INLINE void StoreRequantized(const SumStore& store, const SumPlace& place,
                                 IntVector (&sums)[kVectors][kRows]) {
  const Requantization& how = *store.requantization;
  WithRescaler(how, [&]<class Scale>(std::type_identity<Scale>) ASSAY_INLINED {
    ASSAY_UNROLLED
    for (int v = 0; v < kVectors; ++v) {
      const Scale scale(how, store.first_channel + v * kLanes);
      ASSAY_UNROLLED
      for (IntVector& sum : sums[v]) sum = scale(sum);
    }
  });
  NarrowTile(Narrower(how.range), sums, place.columns,
             static_cast<uint8_t*>(store.output) + place.row * store.stride,
             store.stride);
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
