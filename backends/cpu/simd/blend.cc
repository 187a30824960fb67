#include "backends/cpu/simd/blend.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/blend.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

using V = FloatVector;

// Stores `blend(top left, bottom left, top right, bottom right, weight of the
// left, weight of the right)` for each vector of each pixel's channels.
template <class T, class Blend>
HWY_INLINE void ForEachPixel(const RowBlend row, const AxisBlend& columns,
                             std::byte* output, const Blend& blend) {
  const hn::Rebind<T, Floats> d;
  for (int64_t x = 0; x < std::ssize(columns.before); ++x) {
    const int64_t left = columns.before[x] * row.channels;
    const int64_t right = columns.after[x] * row.channels;
    const V of_left = All(columns.of_before[x]);
    const V of_right = All(columns.of_after[x]);
    const auto step = [&](auto access, int64_t i) ASSAY_INLINED {
      const T* top = reinterpret_cast<const T*>(row.top) + i;
      const T* bottom = reinterpret_cast<const T*>(row.bottom) + i;
      access.Store(
          blend(access.Load(d, top + left), access.Load(d, bottom + left),
                access.Load(d, top + right), access.Load(d, bottom + right),
                of_left, of_right),
          d, reinterpret_cast<T*>(output) + x * row.channels + i);
    };
    // Part of a vector is slow to move. The next pixels write over the excess.
    if (row.channels < kLanes &&
        HWY_MAX(left, right) + kLanes <=
            (columns.after.back() + 1) * row.channels &&
        kLanes <= (std::ssize(columns.before) - x) * row.channels) {
      step(Whole(), 0);
    } else {
      ForEachVector(row.channels, step);
    }
  }
}

// With one channel, vectors run along the row.
void BlendPlane(const RowBlend row, const AxisBlend& columns, float* output) {
  const Floats d;
  ForEachVector(std::ssize(columns.before), [&](auto access,
                                                int64_t x) ASSAY_INLINED {
    const auto side = [&](const std::vector<int32_t>& positions,
                          const std::vector<float>& weights) ASSAY_INLINED {
      const IntVector at = access.Load(Ints(), positions.data() + x);
      return access.Load(d, weights.data() + x) *
             hn::MulAdd(hn::GatherIndex(
                            d, reinterpret_cast<const float*>(row.top), at),
                        All(row.of_top),
                        hn::GatherIndex(
                            d, reinterpret_cast<const float*>(row.bottom), at) *
                            All(row.of_bottom));
    };
    access.Store(side(columns.before, columns.of_before) +
                     side(columns.after, columns.of_after),
                 d, output + x);
  });
}

void Blend(const RowBlend& row, const AxisBlend& columns, std::byte* output) {
  const V up = All(row.of_top);
  const V down = All(row.of_bottom);
  // In the reference's order, on which the rounding of uint8 depends.
  const auto mix = [=](V a, V b, V c, V d, V left, V right) ASSAY_INLINED {
    return a * up * left + b * down * left + c * up * right + d * down * right;
  };
  const auto real = [](auto bytes) ASSAY_INLINED {
    return hn::ConvertTo(Floats(), hn::PromoteTo(Ints(), bytes));
  };
  if (row.type == DataType::kUint8) {
    ForEachPixel<uint8_t>(
        row, columns, output,
        [=](auto a, auto b, auto c, auto d, V left, V right) ASSAY_INLINED {
          return hn::DemoteTo(
              NarrowBytes(),
              hn::ConvertTo(
                  Ints(), mix(real(a), real(b), real(c), real(d), left, right) +
                              All(0.5)));
        });
  } else if (row.type == DataType::kInt8) {
    ForEachPixel<int8_t>(
        row, columns, output,
        [=](auto a, auto b, auto c, auto d, V left, V right) ASSAY_INLINED {
          // Floats hold the first products exactly.
          const auto side = [=](V top, V bottom, V weight) ASSAY_INLINED {
            return hn::ConvertTo(Ints(), top * up + bottom * down) *
                   hn::ConvertTo(Ints(), weight);
          };
          const IntVector sum =
              side(real(a), real(b), left) + side(real(c), real(d), right);
          return hn::DemoteTo(
              hn::Rebind<int8_t, Ints>(),
              hn::ShiftRight<20>(sum + hn::Set(Ints(), 1 << 19) +
                                 hn::ShiftRight<31>(sum)));
        });
  } else if (row.channels == 1) {
    BlendPlane(row, columns, reinterpret_cast<float*>(output));
  } else {
    ForEachPixel<float>(row, columns, output, mix);
  }
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void BlendRow(Target target, const RowBlend& row, const AxisBlend& columns,
              std::byte* output) {
  ASSAY_FOR_TARGET(target, Blend)(row, columns, output);
}

}  // namespace assay::cpu
#endif
