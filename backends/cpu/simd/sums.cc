#include "backends/cpu/simd/sums.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/sums.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// `load(access, i)` gives a vector of D.
template <class D, class Load, class Finish>
HWY_INLINE void SumRows(int64_t rows, int64_t width, const Load& load,
                        const Finish& finish, hn::TFromD<D>* sums) {
  const D d;
  if (width == 1) {
    auto sum = hn::Zero(d);
    ForEachVectorOnce(rows, [&](auto access, int64_t i) HWY_ATTR {
      sum += access.Or(load(access, i), hn::Zero(d));
    });
    *sums = hn::GetLane(finish(hn::SumOfLanes(d, sum)));
    return;
  }
  ForEachVector(width, [&](auto access, int64_t i) HWY_ATTR {
    auto sum = hn::Zero(d);
    for (int64_t row = 0; row < rows; ++row)
      sum += load(access, row * width + i);
    access.Store(finish(sum), d, sums + i);
  });
}

void SumFloats(const float* input, int64_t rows, int64_t width, float divisor,
               float* sums) {
  SumRows<Floats>(
      rows, width,
      [=](auto access, int64_t i)
          HWY_ATTR { return access.Load(Floats(), input + i); },
      [=](FloatVector sum)
          HWY_ATTR { return sum / hn::Set(Floats(), divisor); },
      sums);
}

void SumBytes(ByteEncoding encoding, const uint8_t* input, int64_t rows,
              int64_t width, int32_t* sums) {
  const IntVector offset =
      hn::Set(Ints(), static_cast<int32_t>(rows * encoding.zero_point));
  SumRows<Ints>(
      rows, width,
      [=](auto access, int64_t i)
          HWY_ATTR { return LoadBytes(access, input + i, encoding.flip); },
      [=](IntVector sum) HWY_ATTR { return sum - offset; }, sums);
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void SumFloatRows(Target target, const float* input, int64_t rows,
                  int64_t width, float divisor, float* sums) {
  ASSAY_FOR_TARGET(target, SumFloats)(input, rows, width, divisor, sums);
}

void SumByteRows(Target target, ByteEncoding encoding, const uint8_t* input,
                 int64_t rows, int64_t width, int32_t* sums) {
  ASSAY_FOR_TARGET(target, SumBytes)(encoding, input, rows, width, sums);
}

}  // namespace assay::cpu
#endif
