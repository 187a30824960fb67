#include "backends/cpu/simd/pooling.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/pooling.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// Each of these reduces one vector of channels: Start(), then Add() for each
// pixel, then Store(). Merge() joins two partial results.

struct FloatPool {
  using Element = float;
  static constexpr int64_t kWidth = kLanes;

  template <class Access>
  static HWY_INLINE void StoreClamped(Access access, const PoolTask& task,
                                      FloatVector result, float* to) {
    const Floats d;
    access.Store(Limit(result, hn::Set(d, task.min), hn::Set(d, task.max)), d,
                 to);
  }
};

struct FloatMax : FloatPool {
  static HWY_INLINE FloatVector Merge(FloatVector a, FloatVector b) {
    return Greater(a, b);
  }
  static HWY_INLINE FloatVector Start() {
    return hn::Set(Floats(), std::numeric_limits<float>::lowest());
  }
  template <class Access>
  static HWY_INLINE FloatVector Add(Access access, const PoolTask& /*task*/,
                                    FloatVector most, const float* from) {
    return Greater(most, access.Load(Floats(), from));
  }
  template <class Access>
  static HWY_INLINE void Store(Access access, const PoolTask& task,
                               FloatVector most, float /*count*/, float* to) {
    StoreClamped(access, task, most, to);
  }
};

struct FloatAverage : FloatPool {
  static HWY_INLINE FloatVector Merge(FloatVector a, FloatVector b) {
    return a + b;
  }
  static HWY_INLINE FloatVector Start() { return hn::Zero(Floats()); }
  template <class Access>
  static HWY_INLINE FloatVector Add(Access access, const PoolTask& /*task*/,
                                    FloatVector sum, const float* from) {
    return sum + access.Load(Floats(), from);
  }
  template <class Access>
  static HWY_INLINE void Store(Access access, const PoolTask& task,
                               FloatVector sum, float count, float* to) {
    StoreClamped(access, task, sum / hn::Set(Floats(), count), to);
  }
};

template <class D>
struct ByteMax {
  using Element = uint8_t;
  static constexpr int64_t kWidth = kLanesOf<D>;

  static HWY_INLINE hn::Vec<D> Merge(hn::Vec<D> a, hn::Vec<D> b) {
    return hn::Max(a, b);
  }
  static HWY_INLINE hn::Vec<D> Start() { return hn::Zero(D()); }
  template <class Access>
  static HWY_INLINE hn::Vec<D> Add(Access access, const PoolTask& task,
                                   hn::Vec<D> most, const uint8_t* from) {
    return hn::Max(most,
                   hn::Xor(access.Load(D(), from), hn::Set(D(), task.flip)));
  }
  template <class Access>
  static HWY_INLINE void Store(Access access, const PoolTask& task,
                               hn::Vec<D> most, float /*count*/, uint8_t* to) {
    const D d;
    const auto min = hn::Set(d, static_cast<uint8_t>(task.min + task.flip));
    const auto max = hn::Set(d, static_cast<uint8_t>(task.max + task.flip));
    access.Store(hn::Xor(hn::Clamp(most, min, max), hn::Set(d, task.flip)), d,
                 to);
  }
};

struct ByteAverage {
  using Element = uint8_t;
  static constexpr int64_t kWidth = kLanes;

  static HWY_INLINE IntVector Merge(IntVector a, IntVector b) { return a + b; }
  static HWY_INLINE IntVector Start() { return hn::Zero(Ints()); }
  template <class Access>
  static HWY_INLINE IntVector Add(Access access, const PoolTask& task,
                                  IntVector sum, const uint8_t* from) {
    return sum + LoadBytes(access, from, task.flip) -
           hn::Set(Ints(), task.flip);
  }
  // Halves of the stored value round away from zero.
  template <class Access>
  static HWY_INLINE void Store(Access access, const PoolTask& task,
                               IntVector sum, float count, uint8_t* to) {
    const Floats d;
    const FloatVector stored = hn::ConvertTo(d, sum);
    const FloatVector rounded =
        hn::Trunc((stored + hn::CopySignToAbs(hn::Set(d, count / 2), stored)) /
                  hn::Set(d, count));
    StoreBytes(access,
               hn::ConvertTo(Ints(), hn::Clamp(rounded, hn::Set(d, task.min),
                                               hn::Set(d, task.max))),
               to);
  }
};

// Results in flight, which hide each other's latency and share their loops.
constexpr int kStreams = 4;

// Adds `columns` pixels of each row to each result. A result's pixels are
// `step` elements apart, and start `distance` after those of the one before.
template <class Pool, class Access, class V, int kResults>
HWY_INLINE void AddPixels(Access access, const PoolTask& task,
                          const typename Pool::Element* input, int64_t columns,
                          int64_t step, int64_t distance,
                          V (&results)[kResults]) {
  HWY_UNROLL(1)
  for (int64_t z = 0; z < task.slices; ++z, input += task.slice_stride) {
    HWY_UNROLL(1)
    for (int64_t row = 0; row < task.rows; ++row) {
      HWY_UNROLL(1)
      for (int64_t column = 0; column < columns; ++column) {
        const auto* from =
            input + row * task.input_width * task.channels + column * step;
        ASSAY_UNROLLED
        for (int i = 0; i < kResults; ++i)
          results[i] = Pool::Add(access, task, results[i], from + i * distance);
      }
    }
  }
}

// kStreams pixels from `x` on, whose windows lie inside the input.
template <class Pool>
HWY_INLINE void PoolInnerPixels(const PoolTask& task, int64_t x) {
  using Element = typename Pool::Element;
  const int64_t channels = task.channels;
  const Element* input = reinterpret_cast<const Element*>(task.input) +
                         (x * task.stride - task.pad) * channels;
  Element* output = reinterpret_cast<Element*>(task.output) + x * channels;
  const auto count =
      static_cast<float>(HWY_MAX(task.counted_rows * task.taps, 1));
  ForEachVector<Pool::kWidth>(channels, [&](auto access,
                                            int64_t c) ASSAY_INLINED {
    decltype(Pool::Start()) results[kStreams];
    ASSAY_UNROLLED
    for (auto& result : results) result = Pool::Start();
    AddPixels<Pool>(access, task, input + c, task.taps, channels,
                    task.stride * channels, results);
    ASSAY_UNROLLED
    for (int i = 0; i < kStreams; ++i)
      Pool::Store(access, task, results[i], count, output + i * channels + c);
  });
}

// Any one pixel. The columns of a wide window take turns in the streams.
template <class Pool>
HWY_INLINE void PoolPixel(const PoolTask& task, int64_t x) {
  using Element = typename Pool::Element;
  const int64_t channels = task.channels;
  const int64_t start = x * task.stride - task.pad;
  const int64_t first = std::clamp<int64_t>(start, 0, task.input_width);
  const int64_t columns =
      std::clamp(start + task.taps, first, task.input_width) - first;
  const int64_t counted = std::min(start + task.taps, task.counted_to) -
                          std::max(start, task.counted_from);
  const auto count =
      static_cast<float>(HWY_MAX(task.counted_rows * counted, 1));
  const Element* input =
      reinterpret_cast<const Element*>(task.input) + first * channels;
  Element* output = reinterpret_cast<Element*>(task.output) + x * channels;
  const int64_t turns = columns / kStreams;
  ForEachVector<Pool::kWidth>(
      channels, [&](auto access, int64_t c) ASSAY_INLINED {
        decltype(Pool::Start()) total[1] = {Pool::Start()};
        if (turns > 0) {
          decltype(Pool::Start()) parts[kStreams];
          ASSAY_UNROLLED
          for (auto& part : parts) part = Pool::Start();
          AddPixels<Pool>(access, task, input + c, turns, kStreams * channels,
                          channels, parts);
          ASSAY_UNROLLED
          for (const auto& part : parts) total[0] = Pool::Merge(total[0], part);
        }
        AddPixels<Pool>(access, task, input + turns * kStreams * channels + c,
                        columns % kStreams, channels, 0, total);
        Pool::Store(access, task, total[0], count, output + c);
      });
}

template <class Pool>
void PoolPixels(const PoolTask task) {
  for (int64_t x = 0; x < task.output_width;) {
    const int64_t start = x * task.stride - task.pad;
    if (x + kStreams <= task.output_width && start >= 0 &&
        start + (kStreams - 1) * task.stride + task.taps <= task.input_width) {
      PoolInnerPixels<Pool>(task, x);
      x += kStreams;
    } else {
      PoolPixel<Pool>(task, x++);
    }
  }
}

void PoolAny(const PoolTask& task) {
  if (task.is_float)
    return task.is_max ? PoolPixels<FloatMax>(task)
                       : PoolPixels<FloatAverage>(task);
  if (!task.is_max) return PoolPixels<ByteAverage>(task);
  if (task.channels >= kLanesOf<Bytes>) return PoolPixels<ByteMax<Bytes>>(task);
  PoolPixels<ByteMax<hn::Full128<uint8_t>>>(task);
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void PoolRow(Target target, const PoolTask& task) {
  ASSAY_FOR_TARGET(target, PoolAny)(task);
}

}  // namespace assay::cpu
#endif
