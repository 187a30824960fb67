#include "backends/cpu/simd/winograd.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/winograd.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/sum_store-inl.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// Along one axis.
template <size_t kCount>
using Line = std::array<FloatVector, kCount>;

// factor * a + b.
HWY_INLINE FloatVector Scaled(float factor, FloatVector a, FloatVector b) {
  return hn::MulAdd(hn::Set(Floats(), factor), a, b);
}

// The points are 0, 1, -1 and infinity.
HWY_INLINE Line<4> ToPoints(const Line<4>& x) {
  return {x[0] - x[2], x[1] + x[2], x[2] - x[1], x[3] - x[1]};
}

// With a stride of 2, even inputs meet two taps, and give the points 0, 1 and
// infinity. Odd ones meet only the middle tap, and stay as they are.
HWY_INLINE Line<5> ToPoints(const Line<5>& x) {
  return {x[0] - x[2], x[2], x[4] - x[2], x[1], x[3]};
}

// The points are 0, 1, -1, 2, -2 and infinity.
HWY_INLINE Line<6> ToPoints(const Line<6>& x) {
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

template <int kOutputs>
HWY_INLINE Line<2> FromPoints(const Line<4>& p) {
  return {p[0] + p[1] + p[2], p[1] - p[2] + p[3]};
}

template <int kOutputs>
HWY_INLINE Line<2> FromPoints(const Line<5>& p) {
  return {p[0] + p[1] + p[3], p[1] + p[2] + p[4]};
}

template <int kOutputs>
HWY_INLINE Line<kOutputs> FromPoints(const Line<6>& p) {
  const FloatVector even1 = p[1] + p[2];
  const FloatVector odd1 = p[1] - p[2];
  const FloatVector even2 = p[3] + p[4];
  const FloatVector odd2 = p[3] - p[4];
  if constexpr (kOutputs == 2) {
    return {p[0] + even1 + even2, Scaled(2, odd2, odd1) + p[5]};
  } else {
    return {p[0] + even1 + even2, Scaled(2, odd2, odd1),
            Scaled(4, even2, even1), Scaled(8, odd2, odd1) + p[5]};
  }
}

template <int kCount, class Element>
HWY_INLINE Line<kCount> Gather(const Element& element) {
  Line<kCount> line;
  ASSAY_UNROLLED
  for (int i = 0; i < kCount; ++i) line[i] = element(i);
  return line;
}

template <int kInputs>
void TransformInputs(const float* const* inputs, int64_t channels,
                     float* points, int64_t stride) {
  const Floats d;
  ForEachVector(channels, [&](auto access, int64_t c) ASSAY_INLINED {
    Line<kInputs> rows[kInputs];
    ASSAY_UNROLLED
    for (int y = 0; y < kInputs; ++y) {
      rows[y] = ToPoints(Gather<kInputs>([&](int x) ASSAY_INLINED {
        return access.Load(d, inputs[y * kInputs + x] + c);
      }));
    }
    ASSAY_UNROLLED
    for (int x = 0; x < kInputs; ++x) {
      const Line<kInputs> column = ToPoints(
          Gather<kInputs>([&](int y) ASSAY_INLINED { return rows[y][x]; }));
      ASSAY_UNROLLED
      for (int y = 0; y < kInputs; ++y)
        access.Store(column[y], d, points + (y * kInputs + x) * stride + c);
    }
  });
}

template <int kInputs, int kOutputs>
void TransformOutputs(const float* points, int64_t stride,
                      const OutputPatch patch) {
  const Floats d;
  // The output may lie on the residual.
  ForEachVectorOnce(patch.channels, [&](auto access, int64_t c) ASSAY_INLINED {
    Line<kOutputs> columns[kInputs];
    ASSAY_UNROLLED
    for (int x = 0; x < kInputs; ++x) {
      columns[x] =
          FromPoints<kOutputs>(Gather<kInputs>([&](int y) ASSAY_INLINED {
            return access.Load(d, points + (y * kInputs + x) * stride + c);
          }));
    }
    ASSAY_UNROLLED
    for (int y = 0; y < kOutputs; ++y) {
      if (y == patch.rows) break;
      const Line<kOutputs> row = FromPoints<kOutputs>(
          Gather<kInputs>([&](int x) ASSAY_INLINED { return columns[x][y]; }));
      FloatVector sums[kOutputs];
      ASSAY_UNROLLED
      for (int x = 0; x < kOutputs; ++x) sums[x] = row[x];
      SumStore store = patch.store;
      store.output = static_cast<float*>(store.output) + y * patch.row_stride;
      if (store.residual != nullptr)
        store.residual += y * patch.residual_row_stride;
      StoreColumn<Floats>(store, {.rows = patch.columns}, c, access, sums);
    }
  });
}

void TransformInput(PatchShape shape, const float* const* inputs,
                    int64_t channels, float* points, int64_t stride) {
  if (shape.inputs == 4)
    return TransformInputs<4>(inputs, channels, points, stride);
  if (shape.inputs == 5)
    return TransformInputs<5>(inputs, channels, points, stride);
  TransformInputs<6>(inputs, channels, points, stride);
}

void TransformOutput(PatchShape shape, const float* points, int64_t stride,
                     const OutputPatch& patch) {
  if (shape.inputs == 4) return TransformOutputs<4, 2>(points, stride, patch);
  if (shape.inputs == 5) return TransformOutputs<5, 2>(points, stride, patch);
  if (shape.outputs == 2) return TransformOutputs<6, 2>(points, stride, patch);
  TransformOutputs<6, 4>(points, stride, patch);
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void TransformInputPatch(Target target, PatchShape shape,
                         const float* const* inputs, int64_t channels,
                         float* points, int64_t point_stride) {
  ASSAY_FOR_TARGET(target, TransformInput)(shape, inputs, channels, points,
                                           point_stride);
}

void TransformOutputPatch(Target target, PatchShape shape, const float* points,
                          int64_t point_stride, const OutputPatch& patch) {
  ASSAY_FOR_TARGET(target, TransformOutput)(shape, points, point_stride, patch);
}

}  // namespace assay::cpu
#endif
