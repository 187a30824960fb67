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
// pixel, then Store().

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

// Narrow vectors suit the few channels of the large images that get pooled.
struct ByteMax {
  using Element = uint8_t;
  using D = hn::Full128<uint8_t>;
  static constexpr int64_t kWidth = kLanesOf<D>;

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

  static HWY_INLINE IntVector Start() { return hn::Zero(Ints()); }
  template <class Access>
  static HWY_INLINE IntVector Add(Access access, const PoolTask& task,
                                  IntVector sum, const uint8_t* from) {
    return sum + LoadBytes(access, from, task.flip);
  }
  // Halves of the stored value round away from zero.
  template <class Access>
  static HWY_INLINE void Store(Access access, const PoolTask& task,
                               IntVector sum, float count, uint8_t* to) {
    const Floats d;
    const FloatVector stored =
        hn::ConvertTo(d, sum) - hn::Set(d, count * task.flip);
    const FloatVector rounded =
        hn::Trunc((stored + hn::CopySignToAbs(hn::Set(d, count / 2), stored)) /
                  hn::Set(d, count));
    StoreBytes(access,
               hn::ConvertTo(Ints(), hn::Clamp(rounded, hn::Set(d, task.min),
                                               hn::Set(d, task.max))),
               to);
  }
};

template <class Pool>
void PoolPixels(const PoolTask task) {
  using Element = typename Pool::Element;
  const int64_t channels = task.channels;
  for (int64_t x = 0; x < task.output_width; ++x) {
    const int64_t start = x * task.stride - task.pad;
    const int64_t first = std::max<int64_t>(start, 0);
    const int64_t columns =
        std::min(start + task.taps, task.input_width) - first;
    const Element* input =
        reinterpret_cast<const Element*>(task.input) + first * channels;
    Element* output = reinterpret_cast<Element*>(task.output) + x * channels;
    ForEachVector<Pool::kWidth>(channels, [&](auto access, int64_t c) HWY_ATTR {
      auto result = Pool::Start();
      for (int64_t row = 0; row < task.rows; ++row) {
        HWY_UNROLL(1)
        for (int64_t column = 0; column < columns; ++column) {
          result = Pool::Add(
              access, task, result,
              input + (row * task.input_width + column) * channels + c);
        }
      }
      Pool::Store(access, task, result, static_cast<float>(task.rows * columns),
                  output + c);
    });
  }
}

void PoolAny(const PoolTask& task) {
  if (task.is_float) {
    task.is_max ? PoolPixels<FloatMax>(task) : PoolPixels<FloatAverage>(task);
  } else {
    task.is_max ? PoolPixels<ByteMax>(task) : PoolPixels<ByteAverage>(task);
  }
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
