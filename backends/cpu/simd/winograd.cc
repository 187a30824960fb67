#include "backends/cpu/simd/winograd.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/winograd.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/sum_store-inl.h"
#include "backends/cpu/simd/vectors-inl.h"
#include "backends/cpu/simd/winograd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// Along one axis.
template <size_t kCount>
using Line = std::array<FloatVector, kCount>;

template <int kInputs>
void TransformInputs(const float* const* inputs, int64_t channels,
                     float* points, int64_t stride) {
  const Floats d;
  ForEachVector(channels, [&](auto access, int64_t c) ASSAY_INLINED {
    ToPointsOfPatch<kInputs>(
        [&](int pixel)
            ASSAY_INLINED { return access.Load(d, inputs[pixel] + c); },
        [&](int point, FloatVector value) ASSAY_INLINED {
          access.Store(value, d, points + point * stride + c);
        });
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
  if (shape.inputs == 4) {
    return shape.outputs == 2 ? TransformOutputs<4, 2>(points, stride, patch)
                              : TransformOutputs<4, 3>(points, stride, patch);
  }
  if (shape.inputs == 5) return TransformOutputs<5, 2>(points, stride, patch);
  if (shape.outputs == 2) return TransformOutputs<6, 2>(points, stride, patch);
  if (shape.outputs == 3) return TransformOutputs<6, 3>(points, stride, patch);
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
