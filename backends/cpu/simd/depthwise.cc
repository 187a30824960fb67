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

// One vector of kRuns runs.
template <class Product, int kRuns, class V>
HWY_INLINE void SumVectors(const DepthwiseTask& task, const std::byte* input,
                           int64_t channel, V (&sums)[1][kRuns]) {
  using Sum = typename Product::Sum;
  const hn::ScalableTag<Sum> d;
  const Sum* weights = static_cast<const Sum*>(task.filter.weights) + channel;
  ASSAY_UNROLLED
  for (auto& sum : sums[0])
    sum = hn::LoadU(d, static_cast<const Sum*>(task.filter.biases) + channel);
  const int64_t* tap = task.taps.data();
  HWY_UNROLL(1)
  do {
    const auto weight = hn::LoadU(d, weights);
    weights += task.filter.table_size;
    const std::byte* pixel = input + *tap;
    ASSAY_UNROLLED
    for (int r = 0; r < kRuns; ++r) {
      const auto* from =
          reinterpret_cast<const Sum*>(pixel + r * task.run_stride);
      sums[0][r] = Product::Add(sums[0][r], hn::LoadU(d, from), weight);
    }
  } while (++tap != task.taps.data() + task.taps.size());
}

// Goes down one vector of columns after the other, so that `Output`, which
// stores them, is set up once for each. `task` is a copy, which stores cannot
// alias.
template <class Product, class Output, int kRuns>
HWY_NOINLINE void SumColumns(const DepthwiseTask& shared_task) {
  const DepthwiseTask task = shared_task;
  const int64_t channels = task.filter.channels;
  const int64_t advance = kLanes < channels ? kLanes : kLanes % channels;
  for (int64_t column = 0, channel = 0; column < task.width; column += kLanes) {
    const Output output(task.store, channel);
    const SumPlace place = {.rows = kRuns,
                            .columns = HWY_MIN(kLanes, task.width - column)};
    const std::byte* input = task.input + column * kWordBytes;
    // Each step stores the sums of the step before, whose results are ready.
    // That keeps a long chain of dependent steps from filling the processor's
    // queues.
    hn::Vec<hn::ScalableTag<typename Product::Sum>> sums[1][kRuns],
        ready[1][kRuns];
    SumVectors<Product>(task, input, channel, sums);
    for (int64_t row = 0, run = 0; row < task.rows;) {
      ASSAY_UNROLLED
      for (int r = 0; r < kRuns; ++r) ready[0][r] = sums[0][r];
      const int64_t ready_row = row;
      const int64_t ready_column = run * task.width + column;
      if (run + kRuns == task.runs) {
        ++row;
        run = 0;
      } else {
        // The last runs may overlap those before them.
        run = HWY_MIN(run + kRuns, task.runs - kRuns);
      }
      if (row < task.rows)
        SumVectors<Product>(
            task, input + row * task.row_stride + run * task.run_stride,
            channel, sums);
      output.Store(task, ready_row, ready_column, place, ready);
    }
    channel += advance;
    if (channel >= channels) channel -= channels;
  }
}

struct WordOutput {
  HWY_INLINE WordOutput(const SumStore& /*store*/, int64_t /*channel*/) {}

  template <class V, int kRuns>
  HWY_INLINE void Store(const DepthwiseTask& task, int64_t row, int64_t column,
                        const SumPlace& place, V (&sums)[1][kRuns]) const {
    SumStore store = task.store.From(row, column);
    store.stride = store.residual_stride = task.width;
    StoreLastColumn<hn::DFromV<V>>(store, place, 0, sums[0]);
  }
};

template <class Scale>
struct ByteOutput {
  HWY_INLINE ByteOutput(const SumStore& store, int64_t channel)
      : scale(*store.requantization, channel),
        narrow(store.requantization->range) {}

  template <int kRuns>
  HWY_INLINE void Store(const DepthwiseTask& task, int64_t row, int64_t column,
                        const SumPlace& place,
                        IntVector (&sums)[1][kRuns]) const {
    ASSAY_UNROLLED
    for (IntVector& sum : sums[0]) sum = scale(sum);
    NarrowTile(narrow, sums, place.columns,
               static_cast<uint8_t*>(task.store.output) +
                   row * task.store.stride + column,
               task.width);
  }

  Scale scale;
  Narrower narrow;
};

template <class Product, class Output>
void SumRuns(const DepthwiseTask& task) {
  // As many as narrowing takes at a time.
  constexpr int kRuns = HWY_TARGET == HWY_EMU128 ? 1 : 4;
  if (task.runs >= kRuns) return SumColumns<Product, Output, kRuns>(task);
  SumColumns<Product, Output, 1>(task);
}

void SumTaps(Target target, Word word, const DepthwiseTask& task) {
  WithProduct(target, word, [&]<class Product>(Product) HWY_ATTR {
    if constexpr (std::is_same_v<typename Product::Sum, int32_t>) {
      if (task.store.requantization != nullptr) {
        return WithRescaler(
            *task.store.requantization,
            [&]<class Scale>(std::type_identity<Scale>)
                HWY_ATTR { SumRuns<Product, ByteOutput<Scale>>(task); });
      }
    }
    SumRuns<Product, WordOutput>(task);
  });
}

// The pixels whose sums stay in registers.
constexpr int kMaxSums = HWY_TARGET == HWY_EMU128 ? 2 : 8;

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
      static_cast<const float*>(filter.weights) + place.column;
  hn::Vec<D> sums[kMaxSums];
  ASSAY_UNROLLED
  for (hn::Vec<D>& sum : sums) {
    sum = hn::LoadU(d, static_cast<const float*>(filter.biases) + place.column);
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
        row * task.row_stride + start * task.pixel_stride + place.column;
    ASSAY_UNROLLED
    for (int i = 0; i < kInputs; ++i, at += task.pixel_stride) {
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
    if (taps == 1) return SlideRow<D, 1, 1>;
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
