#include <algorithm>
#include <array>

#include "backends/cpu/simd/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/dot_products.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// As many as leave registers for a vector of each column's weights.
constexpr int RowsFor(int columns) {
  return HWY_TARGET == HWY_EMU128
             ? 2
             : HWY_MIN(8, ((kIsAvx512 ? 24 : 15) - columns) / columns);
}

template <int kRows, int kColumns>
HWY_INLINE void SumRuns(const GemmTask& task, int64_t first_row,
                        FloatVector (&sums)[kRows][kColumns]) {
  const Floats d;
  const float* rows[kRows];
  ASSAY_UNROLLED
  for (int r = 0; r < kRows; ++r) {
    rows[r] =
        reinterpret_cast<const float*>(task.input + task.rows[first_row + r]);
    ASSAY_UNROLLED
    for (FloatVector& sum : sums[r]) sum = hn::Zero(d);
  }
  // A run's last vector overlaps the one before it, in these lanes.
  const int64_t last = task.run_words - kLanes;
  const auto repeated = hn::FirstN(d, -task.run_words & (kLanes - 1));
  const float* weights = static_cast<const float*>(task.weights);
  for (const int64_t run : task.runs) {
    const auto add = [&](int64_t i, auto keep) ASSAY_INLINED {
      FloatVector columns[kColumns];
      ASSAY_UNROLLED
      for (int c = 0; c < kColumns; ++c)
        columns[c] = keep(hn::LoadU(d, weights + c * task.weights_stride + i));
      int64_t at = run / kWordBytes + i;
      asm("" : "+r"(at));
      ASSAY_UNROLLED
      for (int r = 0; r < kRows; ++r) {
        const FloatVector input = keep(hn::LoadU(d, rows[r] + at));
        ASSAY_UNROLLED
        for (int c = 0; c < kColumns; ++c)
          sums[r][c] = hn::MulAdd(input, columns[c], sums[r][c]);
      }
    };
    HWY_UNROLL(1)
    for (int64_t i = 0; i < last; i += kLanes)
      add(i, [](FloatVector v) ASSAY_INLINED { return v; });
    add(last, [&](FloatVector v)
                  ASSAY_INLINED { return hn::IfThenZeroElse(repeated, v); });
    weights += task.run_words;
  }
}

// Leftover rows go one by one.
template <int kColumns, int kRows = RowsFor(kColumns)>
void MultiplyRows(const GemmTask& shared_task, int64_t row) {
  const GemmTask task = shared_task;
  const SumStore& store = task.store;
  const auto* biases = static_cast<const float*>(task.biases);
  for (; row + kRows <= std::ssize(task.rows); row += kRows) {
    FloatVector sums[kRows][kColumns];
    SumRuns(task, row, sums);
    ASSAY_UNROLLED
    for (int c = 0; c < kColumns; ++c) {
      const float bias =
          biases != nullptr ? biases[c * task.weights_stride] : 0;
      ASSAY_UNROLLED
      for (int r = 0; r < kRows; ++r) {
        float sum = hn::GetLane(hn::SumOfLanes(Floats(), sums[r][c])) + bias;
        if (store.residual != nullptr)
          sum += store.residual[(row + r) * store.residual_stride + c];
        static_cast<float*>(store.output)[(row + r) * store.stride + c] =
            std::min(std::max(sum, store.min), store.max);
      }
    }
  }
  if constexpr (kRows > 1) MultiplyRows<kColumns, 1>(shared_task, row);
}

void Multiply(const GemmTask& task) {
  constexpr std::array kKernels = {MultiplyRows<1>, MultiplyRows<2>,
                                   MultiplyRows<3>, MultiplyRows<4>};
  static_assert(kKernels.size() == kMaxDotColumns);
  kKernels[task.columns - 1](task, 0);
}

bool Suits(int64_t columns, int64_t runs, int64_t run_words) {
  // In cycles for one row. Unaligned vectors take two.
  constexpr int64_t kSumOfLanes = 6;
  const int64_t step = HWY_MAX(2, columns * kLanes / 16);
  const int64_t dot =
      step * runs * hwy::DivCeil(run_words, kLanes) + columns * kSumOfLanes;
  return run_words >= kLanes &&
         columns <= HWY_MIN(kMaxDotColumns, kLanes / 2) &&
         3 * dot < 2 * runs * run_words;
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void DotProducts(Target target, const GemmTask& task) {
  ASSAY_FOR_TARGET(target, Multiply)(task);
}

bool SuitsDotProducts(Target target, int64_t columns, int64_t runs,
                      int64_t run_words) {
  return ASSAY_FOR_TARGET(target, Suits)(columns, runs, run_words);
}

}  // namespace assay::cpu
#endif
