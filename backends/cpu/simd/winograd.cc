#include "backends/cpu/simd/winograd.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/winograd.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

using Six = std::array<FloatVector, kPatchInputs>;
using Four = std::array<FloatVector, kPatchOutputs>;

// factor * a + b.
HWY_INLINE FloatVector Scaled(float factor, FloatVector a, FloatVector b) {
  return hn::MulAdd(hn::Set(Floats(), factor), a, b);
}

// Along one axis, for the points 0, 1, -1, 2, -2 and infinity.
HWY_INLINE Six ToPoints(const Six& x) {
  const FloatVector even1 = Scaled(-4, x[2], x[4]);
  const FloatVector odd1 = Scaled(-4, x[1], x[3]);
  const FloatVector even2 = x[4] - x[2];
  const FloatVector odd2 = x[3] - x[1];
  return {Scaled(4, x[0] - x[2], even2),
          even1 + odd1,
          even1 - odd1,
          Scaled(2, odd2, even2),
          Scaled(-2, odd2, even2),
          Scaled(-4, odd2, x[5] - x[3])};
}

HWY_INLINE Four FromPoints(const Six& p) {
  const FloatVector even1 = p[1] + p[2];
  const FloatVector odd1 = p[1] - p[2];
  const FloatVector even2 = p[3] + p[4];
  const FloatVector odd2 = p[3] - p[4];
  return {p[0] + even1 + even2, Scaled(2, odd2, odd1), Scaled(4, even2, even1),
          Scaled(8, odd2, odd1) + p[5]};
}

template <class Element>
HWY_INLINE Six Gather(const Element& element) {
  return {element(0), element(1), element(2),
          element(3), element(4), element(5)};
}

void TransformInput(const std::byte* input, const int64_t* taps,
                    int64_t channels, float* points) {
  const Floats d;
  ForEachVector(channels, [&](auto access, int64_t c) HWY_ATTR {
    Six rows[kPatchInputs];
    for (int y = 0; y < kPatchInputs; ++y) {
      rows[y] = ToPoints(Gather([&](int x) HWY_ATTR {
        return access.Load(d, reinterpret_cast<const float*>(
                                  input + taps[y * kPatchInputs + x]) +
                                  c);
      }));
    }
    for (int x = 0; x < kPatchInputs; ++x) {
      const Six column =
          ToPoints(Gather([&](int y) HWY_ATTR { return rows[y][x]; }));
      ASSAY_UNROLLED
      for (int y = 0; y < kPatchInputs; ++y) {
        access.Store(column[y], d,
                     points + (y * kPatchInputs + x) * channels + c);
      }
    }
  });
}

void TransformOutput(const float* points, OutputPatch patch) {
  const Floats d;
  ForEachVector(patch.channels, [&](auto access, int64_t c) HWY_ATTR {
    Four columns[kPatchInputs];
    for (int x = 0; x < kPatchInputs; ++x) {
      columns[x] = FromPoints(Gather([&](int y) HWY_ATTR {
        return access.Load(
            d, points + (y * kPatchInputs + x) * patch.channels + c);
      }));
    }
    for (int y = 0; y < patch.rows; ++y) {
      const Four row =
          FromPoints(Gather([&](int x) HWY_ATTR { return columns[x][y]; }));
      ASSAY_UNROLLED
      for (int x = 0; x < kPatchOutputs; ++x) {
        if (x < patch.columns) {
          access.Store(
              Limit(row[x], hn::Set(d, patch.min), hn::Set(d, patch.max)), d,
              patch.data + y * patch.row_stride + x * patch.channels + c);
        }
      }
    }
  });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void TransformInputPatch(Target target, const std::byte* input,
                         const int64_t* taps, int64_t channels, float* points) {
  ASSAY_FOR_TARGET(target, TransformInput)(input, taps, channels, points);
}

void TransformOutputPatch(Target target, const float* points,
                          const OutputPatch& patch) {
  ASSAY_FOR_TARGET(target, TransformOutput)(points, patch);
}

}  // namespace assay::cpu
#endif
