#include "backends/cpu/simd/depthwise.h"

#include <cstdint>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/depthwise.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/products-inl.h"
#include "backends/cpu/simd/sum_store-inl.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// The sums that stay in registers: one vector each of so many rows or pixels,
// which share their weights.
constexpr int kMaxSums = HWY_TARGET == HWY_EMU128 ? 2 : 8;

template <class Product, int kRows>
HWY_INLINE void SumColumn(const DepthwiseTask& task, const SumPlace& place) {
  using Sum = typename Product::Sum;
  using D = hn::ScalableTag<Sum>;
  const D d;
  const DepthwiseFilter& filter = task.filter;
  const std::byte* input =
      task.input + place.row * task.input_stride + place.column * kWordBytes;
  const Sum* weights = static_cast<const Sum*>(filter.weights) + place.channel;
  hn::Vec<D> sums[1][kRows];
  ASSAY_UNROLLED
  for (hn::Vec<D>& sum : sums[0]) {
    sum = hn::LoadU(d, static_cast<const Sum*>(filter.biases) + place.channel);
  }
  HWY_UNROLL(1)
  for (const int64_t tap : task.taps) {
    const hn::Vec<D> weight = hn::LoadU(d, weights);
    weights += filter.table_size;
    ASSAY_UNROLLED
    for (int r = 0; r < kRows; ++r) {
      const auto* from =
          reinterpret_cast<const Sum*>(input + tap + r * task.input_stride);
      sums[0][r] = Product::Add(sums[0][r], hn::LoadU(d, from), weight);
    }
  }
  if constexpr (std::is_same_v<Sum, int32_t>) {
    if (task.store.requantization != nullptr)
      return StoreRequantized(task.store, place, sums);
  }
  StoreLastColumn<D>(task.store, place, 0, sums[0]);
}

// Leftover rows go to a shorter column. `task` is a copy, which stores cannot
// alias.
template <class Product, int kRows = kMaxSums>
HWY_NOINLINE void SumRows(const DepthwiseTask& shared_task, int64_t row) {
  const DepthwiseTask task = shared_task;
  const int64_t channels = task.filter.channels;
  const int64_t advance = kLanes < channels ? kLanes : kLanes % channels;
  for (; row + kRows <= task.rows; row += kRows) {
    for (int64_t i = 0, channel = 0; i < task.width; i += kLanes) {
      SumColumn<Product, kRows>(task,
                                {.row = row,
                                 .column = i,
                                 .channel = channel,
                                 .rows = kRows,
                                 .columns = HWY_MIN(kLanes, task.width - i)});
      channel += advance;
      if (channel >= channels) channel -= channels;
    }
  }
  if constexpr (kRows > 1) {
    if (row < task.rows) SumRows<Product, kRows / 2>(shared_task, row);
  }
}

void SumTaps(Target target, Word word, const DepthwiseTask& task) {
  WithProduct(target, word, [&](auto product) HWY_ATTR {
    SumRows<decltype(product)>(task, 0);
  });
}

// One vector of channels of the pixels at `place`. Only at an edge does it test
// which of its inputs exist.
template <class D, int kTaps, int kStride, bool kAtEdge>
HWY_INLINE void SlideColumn(const SlidingDepthwiseTask& task,
                            const SumPlace& place) {
  constexpr int kInputs = (kMaxSums - 1) * kStride + kTaps;
  const D d;
  const DepthwiseFilter& filter = task.filter;
  const int64_t start = place.row * kStride - task.pad;
  const float* weights =
      static_cast<const float*>(filter.weights) + place.channel;
  hn::Vec<D> sums[kMaxSums];
  ASSAY_UNROLLED
  for (hn::Vec<D>& sum : sums) {
    sum =
        hn::LoadU(d, static_cast<const float*>(filter.biases) + place.channel);
  }
  HWY_UNROLL(1)
  for (int64_t row = 0; row < task.rows; ++row) {
    hn::Vec<D> taps[kTaps];
    ASSAY_UNROLLED
    for (hn::Vec<D>& tap : taps) {
      tap = hn::LoadU(d, weights);
      weights += filter.table_size;
    }
    int64_t at =
        row * task.row_stride + start * filter.channels + place.channel;
    ASSAY_UNROLLED
    for (int i = 0; i < kInputs; ++i, at += filter.channels) {
      // Or the compiler keeps a pointer for each input, on the stack.
      asm("" : "+r"(at));
      if (kAtEdge && static_cast<uint64_t>(start + i) >= task.input_width)
        continue;
      const hn::Vec<D> value = hn::LoadU(d, task.input + at);
      ASSAY_UNROLLED
      for (int tap = i % kStride; tap < kTaps; tap += kStride) {
        const int x = (i - tap) / kStride;
        if (x >= 0 && x < kMaxSums)
          sums[x] = hn::MulAdd(value, taps[tap], sums[x]);
      }
    }
  }
  StoreColumn<D>(task.store, place, 0, Whole(), sums);
}

template <class D, int kTaps, int kStride, bool kAtEdge>
HWY_INLINE void SlidePixels(const SlidingDepthwiseTask& task, int64_t x,
                            int64_t pixels) {
  const int64_t channels = task.filter.channels;
  // The last vector may overlap the one before it.
  for (int64_t next = 0; next < channels; next += kLanesOf<D>) {
    const int64_t channel = HWY_MIN(next, channels - kLanesOf<D>);
    SlideColumn<D, kTaps, kStride, kAtEdge>(task, {.row = x,
                                                   .column = channel,
                                                   .channel = channel,
                                                   .rows = pixels,
                                                   .columns = kLanesOf<D>});
  }
}

template <class D, int kTaps, int kStride>
HWY_NOINLINE void SlideRow(const SlidingDepthwiseTask& shared_task) {
  const SlidingDepthwiseTask task = shared_task;
  for (int64_t x = 0; x < task.output_width; x += kMaxSums) {
    const int64_t start = x * kStride - task.pad;
    const int64_t pixels = HWY_MIN(kMaxSums, task.output_width - x);
    if (pixels == kMaxSums && start >= 0 &&
        start + (kMaxSums - 1) * kStride + kTaps <= task.input_width) {
      SlidePixels<D, kTaps, kStride, false>(task, x, kMaxSums);
    } else {
      SlidePixels<D, kTaps, kStride, true>(task, x, pixels);
    }
  }
}

using SlidingKernel = void (*)(const SlidingDepthwiseTask&);

// Null for a rare window, and for too few channels to fill a vector.
template <class D = Floats>
SlidingKernel SlidingKernelFor(int64_t taps, int64_t stride, int64_t channels) {
  if constexpr (kIsAvx512 && kLanesOf<D> == kLanes) {
    if (channels < kLanes)
      return SlidingKernelFor<hn::Half<D>>(taps, stride, channels);
  }
  if (channels < kLanesOf<D>) return nullptr;
  if (stride == 1) {
    if (taps == 3) return SlideRow<D, 3, 1>;
    if (taps == 5) return SlideRow<D, 5, 1>;
    if (taps == 7) return SlideRow<D, 7, 1>;
  } else if (stride == 2) {
    if (taps == 2) return SlideRow<D, 2, 2>;
    if (taps == 3) return SlideRow<D, 3, 2>;
    if (taps == 5) return SlideRow<D, 5, 2>;
  }
  return nullptr;
}

bool CanSlide(int64_t taps, int64_t stride, int64_t channels) {
  return SlidingKernelFor(taps, stride, channels) != nullptr;
}

void Slide(const SlidingDepthwiseTask& task) {
  SlidingKernelFor(task.taps, task.stride, task.filter.channels)(task);
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void Depthwise(Target target, Word word, const DepthwiseTask& task) {
  ASSAY_FOR_TARGET(target, SumTaps)(target, word, task);
}

bool CanSlideDepthwise(Target target, int64_t taps, int64_t stride,
                       int64_t channels) {
  return ASSAY_FOR_TARGET(target, CanSlide)(taps, stride, channels);
}

void SlideDepthwise(Target target, const SlidingDepthwiseTask& task) {
  ASSAY_FOR_TARGET(target, Slide)(task);
}

}  // namespace assay::cpu
#endif
