#include "backends/cpu/simd/gemm.h"

#include <cstring>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/gemm.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/products-inl.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

constexpr int kMaxVectors = kIsAvx512 ? 4 : 2;
// Half a vector costs half as much on processors that split AVX-512 in two.
constexpr int64_t kNarrowestPanel = kIsAvx512 ? kLanes / 2 : kLanes;

// As many rows as leave registers for the weights and the rows' addresses.
constexpr int RowsFor(int vectors) {
  if (HWY_TARGET == HWY_EMU128) return 2;
  return vectors == kMaxVectors ? 6 : 8;
}

template <class D, int kRows, int kVectors>
HWY_INLINE void StoreTile(const GemmTask& task, size_t first_row,
                          const hn::Vec<D> (&sums)[kRows][kVectors]) {
  using Sum = hn::TFromD<D>;
  const D d;
  const int64_t stride = task.output_stride;
  const int64_t last_columns = task.columns - (kVectors - 1) * kLanesOf<D>;
  const auto min = hn::Set(hn::Rebind<float, D>(), task.min);
  const auto max = hn::Set(hn::Rebind<float, D>(), task.max);
  const auto store = [&](auto last) HWY_ATTR __attribute__((always_inline)) {
    Sum* output = static_cast<Sum*>(task.output) + first_row * stride;
    ASSAY_UNROLLED
    for (int r = 0; r < kRows; ++r) {
      ASSAY_UNROLLED
      for (int v = 0; v < kVectors; ++v) {
        hn::Vec<D> sum = sums[r][v];
        if constexpr (std::is_same_v<Sum, float>) sum = Limit(sum, min, max);
        Sum* to = output + r * stride + v * kLanesOf<D>;
        v + 1 < kVectors ? hn::StoreU(sum, d, to) : last.Store(sum, d, to);
      }
    }
  };
  last_columns == kLanesOf<D> ? store(Whole()) : store(Part{last_columns});
}

// The microkernel: kRows by kVectors sums stay in registers throughout.
template <class Product, class D, int kRows, int kVectors>
HWY_INLINE void MultiplyTile(const GemmTask& task, size_t first_row) {
  using Sum = typename Product::Sum;
  const D d;
  const Sum* panel = static_cast<const Sum*>(task.panel);
  const std::byte* rows[kRows];
  hn::Vec<D> sums[kRows][kVectors];
  ASSAY_UNROLLED
  for (int r = 0; r < kRows; ++r) {
    rows[r] = task.input + task.rows[first_row + r];
    ASSAY_UNROLLED
    for (int v = 0; v < kVectors; ++v) {
      sums[r][v] = hn::LoadU(d, panel + v * kLanesOf<D>);
    }
  }
  const int64_t* run = task.runs.data();
  do {
    int64_t at = *run;
    const int64_t end = at + task.run_words * kWordBytes;
    do {
      panel += kVectors * kLanesOf<D>;
      hn::Vec<D> weights[kVectors];
      ASSAY_UNROLLED
      for (int v = 0; v < kVectors; ++v) {
        weights[v] = hn::LoadU(d, panel + v * kLanesOf<D>);
      }
      ASSAY_UNROLLED
      for (int r = 0; r < kRows; ++r) {
        Sum word;
        std::memcpy(&word, rows[r] + at, kWordBytes);
        const hn::Vec<D> input = hn::Set(d, word);
        ASSAY_UNROLLED
        for (int v = 0; v < kVectors; ++v) {
          sums[r][v] = Product::Add(sums[r][v], input, weights[v]);
        }
      }
    } while ((at += kWordBytes) != end);
  } while (++run != task.runs.data() + task.runs.size());
  StoreTile<D>(task, first_row, sums);
}

// Leftover rows go to ever smaller tiles.
template <class Product, class D, int kVectors, int kRows = RowsFor(kVectors)>
HWY_NOINLINE void MultiplyRows(const GemmTask& task, size_t row) {
  for (; row + kRows <= task.rows.size(); row += kRows) {
    MultiplyTile<Product, D, kRows, kVectors>(task, row);
  }
  if constexpr (kRows > 1) {
    if (row < task.rows.size()) {
      MultiplyRows<Product, D, kVectors, kRows / 2>(task, row);
    }
  }
}

template <class Product, int kVectors = kMaxVectors>
void MultiplyPanel(const GemmTask& task) {
  using D = hn::ScalableTag<typename Product::Sum>;
  if constexpr (kVectors > 1) {
    if (task.columns <= (kVectors - 1) * kLanes) {
      return MultiplyPanel<Product, kVectors - 1>(task);
    }
  } else if constexpr (kNarrowestPanel < kLanes) {
    if (task.columns <= kNarrowestPanel) {
      return MultiplyRows<Product, hn::Half<D>, 1>(task, 0);
    }
  }
  MultiplyRows<Product, D, kVectors>(task, 0);
}

int64_t MaxColumns() { return kMaxVectors * kLanes; }

int64_t Width(int64_t columns) {
  return columns <= kNarrowestPanel ? kNarrowestPanel
                                    : hwy::RoundUpTo(columns, kLanes);
}

void Multiply([[maybe_unused]] Target target, Word word, const GemmTask& task) {
  if (word == Word::kFloat) return MultiplyPanel<FloatProduct>(task);
#if HWY_TARGET == HWY_AVX3
  if (word == Word::kQuad) return MultiplyPanel<VnniQuadProduct>(task);
  if (target == Target::kAvx512Vnni)
    return MultiplyPanel<VnniPairProduct>(task);
#endif
  MultiplyPanel<PairProduct>(task);
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

int64_t MaxPanelColumns(Target target) {
  return ASSAY_FOR_TARGET(target, MaxColumns)();
}

int64_t PanelWidth(Target target, int64_t columns) {
  return ASSAY_FOR_TARGET(target, Width)(columns);
}

void Gemm(Target target, Word word, const GemmTask& task) {
  ASSAY_FOR_TARGET(target, Multiply)(target, word, task);
}

}  // namespace assay::cpu
#endif
