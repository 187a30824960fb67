#include "backends/cpu/simd/byte_winograd.h"

#include <array>
#include <cstring>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/byte_winograd.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/sum_store-inl.h"
#include "backends/cpu/simd/vectors-inl.h"
#include "backends/cpu/simd/winograd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

using ShortVector = hn::Vec<Shorts>;

constexpr int kInputs = kBytePatch.inputs;
constexpr int kOutputs = kBytePatch.outputs;

template <class Byte, class D = Shorts>
void TransformBytes(const uint8_t* const* inputs, int zero_point,
                    int64_t channels, int16_t* points, int64_t stride) {
  // Half a vector beats part of one.
  if constexpr (std::is_same_v<D, Shorts>) {
    if (channels < kLanesOf<D>) {
      return TransformBytes<Byte, hn::Half<D>>(inputs, zero_point, channels,
                                               points, stride);
    }
  }
  const D d;
  // What all pixels have in common goes to the point (1, 1) alone.
  const auto common = hn::Set(d, static_cast<int16_t>(36 * zero_point));
  ForEachVector<kLanesOf<D>>(channels, [&](auto access,
                                           int64_t c) ASSAY_INLINED {
    ToPointsOfPatch<kInputs>(
        [&](int pixel) ASSAY_INLINED {
          return hn::PromoteTo(
              d, access.Load(hn::Rebind<Byte, D>(),
                             reinterpret_cast<const Byte*>(inputs[pixel]) + c));
        },
        [&](int point, hn::Vec<D> value) ASSAY_INLINED {
          access.Store(point == kInputs + 1 ? value - common : value, d,
                       points + point * stride + c);
        });
  });
}

void TransformInput(const uint8_t* const* inputs, ByteEncoding encoding,
                    int64_t channels, int16_t* points, int64_t stride) {
  const int zero_point = encoding.zero_point - encoding.flip;
  encoding.flip == 0
      ? TransformBytes<uint8_t>(inputs, zero_point, channels, points, stride)
      : TransformBytes<int8_t>(inputs, zero_point, channels, points, stride);
}

// 24 times what floats take. The last point has to fit in 16 bits too, and gets
// a factor of 4 in ToOutputs() instead.
HWY_INLINE std::array<ShortVector, kInputs> FilterPoints(
    const std::array<ShortVector, 3>& w) {
  const Shorts d;
  const ShortVector even1 = w[0] + w[2];
  const ShortVector even2 = Scaled(4, w[2], w[0]);
  return {hn::Set(d, 6) * w[0],           hn::Set(d, -4) * (even1 + w[1]),
          hn::ShiftLeft<2>(w[1] - even1), Scaled(2, w[1], even2),
          Scaled(-2, w[1], even2),        hn::Set(d, 6) * w[2]};
}

HWY_INLINE std::array<IntVector, kOutputs> ToOutputs(
    std::array<IntVector, kInputs> points) {
  points.back() = hn::ShiftLeft<2>(points.back());
  return FromPoints<kOutputs>(points);
}

template <int kRow>
void TransformFilter(const BytePanel& shared_panel, int row, int16_t* points) {
  if constexpr (kRow + 1 < kInputs) {
    if (row > kRow) return TransformFilter<kRow + 1>(shared_panel, row, points);
  }
  const Shorts d;
  const BytePanel panel = shared_panel;
  const int64_t size = 2 * panel.width;
  const int64_t point_stride = panel.pairs * size;
  for (int64_t i = 0; i < size; i += kLanesOf<Shorts>) {
    const ShortVector zero = hn::LoadU(d, panel.zero_points + i);
    const ShortVector common = FilterPoints({zero, zero, zero})[kRow];
    const int8_t* from = panel.weights + i;
    for (int16_t *to = points + i, *end = to + point_stride; to != end;
         to += size, from += kBytePatchTaps * size) {
      const auto line = FilterPoints(Gather<3>([&](int x) ASSAY_INLINED {
        return FilterPoints(Gather<3>([&](int y) ASSAY_INLINED {
                 return hn::PromoteTo(d, hn::LoadU(hn::Rebind<int8_t, Shorts>(),
                                                   from + (3 * y + x) * size));
               }))[kRow] -
               common;
      }));
      ASSAY_UNROLLED
      for (int x = 0; x < kInputs; ++x)
        hn::StoreU(line[x], d, to + x * point_stride);
    }
  }
}

// Has `store(y, sums)` take each of `rows` for one vector of channels.
template <class Store>
HWY_INLINE void ForEachRowOfSums(const int32_t* products, int64_t stride,
                                 const int32_t* biases, int64_t rows,
                                 const Store& store) {
  constexpr int32_t kInverseOfNine = 954'437'177;
  const Ints d;
  const auto columns = Gather<kInputs>([&](int x) ASSAY_INLINED {
    return ToOutputs(Gather<kInputs>([&](int y) ASSAY_INLINED {
      return hn::LoadU(d, products + (y * kInputs + x) * stride);
    }));
  });
  for (int y = 0; y < rows; ++y) {
    Quarters sums = ToOutputs(
        Gather<kInputs>([&](int x) ASSAY_INLINED { return columns[x][y]; }));
    ASSAY_UNROLLED
    for (IntVector& sum : sums) {
      sum = hn::ShiftRight<6>(sum * hn::Set(d, kInverseOfNine)) +
            hn::LoadU(d, biases);
    }
    store(y, sums);
  }
}

template <class Scale>
void StoreBytePatch(const int32_t* products, int64_t stride,
                    const int32_t* biases, const OutputPatch patch) {
  const Requantization& how = *patch.store.requantization;
  const Narrower narrow(how.range);
  for (int64_t c = 0; c < patch.channels; c += kLanes) {
    const Scale scale(how, patch.store.first_channel + c);
    const auto store = [&](int y, Quarters& sums) ASSAY_INLINED {
      ASSAY_UNROLLED
      for (IntVector& sum : sums) sum = scale(sum);
      HWY_ALIGN uint8_t pixels[kOutputs][kLanes];
      hn::Store(narrow(sums), Bytes(), pixels[0]);
      uint8_t* to =
          static_cast<uint8_t*>(patch.store.output) + y * patch.row_stride + c;
      if (patch.columns == kOutputs && c + kLanes <= patch.channels) {
        ASSAY_UNROLLED
        for (int x = 0; x < kOutputs; ++x)
          std::memcpy(to + x * patch.store.stride, pixels[x], kLanes);
        return;
      }
      for (int x = 0; x < patch.columns; ++x) {
        CopyShort<kLanes>(pixels[x], to + x * patch.store.stride,
                          HWY_MIN(kLanes, patch.channels - c));
      }
    };
    ForEachRowOfSums(products + c, stride, biases + c, patch.rows, store);
  }
}

void StoreSumPatch(const int32_t* products, int64_t stride,
                   const int32_t* biases, const OutputPatch patch) {
  for (int64_t c = 0; c < patch.channels; c += kLanes) {
    const auto store = [&](int y, const Quarters& sums) ASSAY_INLINED {
      int32_t* to =
          static_cast<int32_t*>(patch.store.output) + y * patch.row_stride + c;
      for (int x = 0; x < patch.columns; ++x) {
        StoreUpTo(sums[x], Ints(), to + x * patch.store.stride,
                  patch.channels - c);
      }
    };
    ForEachRowOfSums(products + c, stride, biases + c, patch.rows, store);
  }
}

void TransformProducts(const int32_t* products, int64_t stride,
                       const int32_t* biases, const OutputPatch& patch) {
  if (patch.store.requantization == nullptr)
    return StoreSumPatch(products, stride, biases, patch);
  WithRescaler(*patch.store.requantization,
               [&]<class Scale>(std::type_identity<Scale>) ASSAY_INLINED {
                 StoreBytePatch<Scale>(products, stride, biases, patch);
               });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void TransformBytePatch(Target target, const uint8_t* const* inputs,
                        ByteEncoding encoding, int64_t channels,
                        int16_t* points, int64_t point_stride) {
  ASSAY_FOR_TARGET(target, TransformInput)(inputs, encoding, channels, points,
                                           point_stride);
}

void TransformFilterRow(Target target, const BytePanel& panel, int row,
                        int16_t* points) {
  ASSAY_FOR_TARGET(target, TransformFilter<0>)(panel, row, points);
}

void TransformProductPatch(Target target, const int32_t* products,
                           int64_t point_stride, const int32_t* biases,
                           const OutputPatch& patch) {
  ASSAY_FOR_TARGET(target, TransformProducts)(products, point_stride, biases,
                                              patch);
}

}  // namespace assay::cpu
#endif
