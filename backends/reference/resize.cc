#include "validator/ir/attributes/resize.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "backends/reference/dispatch.h"
#include "backends/reference/families.h"
#include "backends/reference/quantized_math.h"
#include "backends/reference/resized_axis.h"

namespace assay::reference {
namespace {

// Calls `compute(image, y, x)` for each output pixel in turn.
template <typename Compute>
absl::Status ForEachPixel(KernelContext& context, const Compute& compute) {
  const Extents& dims = context.output().dims;
  for (int64_t image = 0; image < dims[0]; ++image) {
    for (int64_t y = 0; y < dims[1]; ++y) {
      RETURN_IF_ERROR(context.CheckRunning());
      for (int64_t x = 0; x < dims[2]; ++x) compute(image, y, x);
    }
  }
  return absl::OkStatus();
}

// Of the pixel's first element.
int64_t Offset(const Extents& dims, int64_t image, int64_t y, int64_t x) {
  return ((image * dims[1] + y) * dims[2] + x) * dims[3];
}

absl::Status ResizeNearest(KernelContext& context) {
  const TensorView& input = context.input(0);
  const ResizedAxis rows(context, 1);
  const ResizedAxis columns(context, 2);
  const int64_t element_bytes = ByteSize(input.dtype, 1);
  std::byte* output = context.output().data;
  return ForEachPixel(context, [&](int64_t image, int64_t y, int64_t x) {
    const int64_t offset =
        Offset(input.dims, image, rows.Nearest(y), columns.Nearest(x));
    output = std::copy_n(input.data + offset * element_bytes,
                         input.dims[3] * element_bytes, output);
  });
}

template <typename T>
T FromBlend(float blend) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(SaturateToRange(blend + 0.5F, RangeOf(kTypeOf<T>)));
  } else {
    return blend;
  }
}

template <typename T>
T FromBlend(int64_t blend) {
  constexpr int64_t kOne = kWholePixel * kWholePixel;
  return static_cast<T>((blend + (blend > 0 ? kOne : -kOne) / 2) / kOne);
}

template <typename T>
absl::Status ResizeLinear(KernelContext& context) {
  const TensorView& input = context.input(0);
  const ResizedAxis rows(context, 1);
  const ResizedAxis columns(context, 2);
  const auto around = [](const ResizedAxis& axis, int64_t position) {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      return axis.FixedAround(position);
    } else {
      return axis.Around(position);
    }
  };
  T* output = context.output().as<T>();
  return ForEachPixel(context, [&](int64_t image, int64_t y, int64_t x) {
    const auto [top, bottom, of_top, of_bottom] = around(rows, y);
    const auto [left, right, of_left, of_right] = around(columns, x);
    for (int64_t channel = 0; channel < input.dims[3]; ++channel) {
      const auto at = [&](int64_t row, int64_t column) {
        return input
            .as<const T>()[Offset(input.dims, image, row, column) + channel];
      };
      *output++ = FromBlend<T>(at(top, left) * of_top * of_left +
                               at(bottom, left) * of_bottom * of_left +
                               at(top, right) * of_top * of_right +
                               at(bottom, right) * of_bottom * of_right);
    }
  });
}

absl::Status RunResize(KernelContext& context) {
  if (context.attrs<ResizeAttributes>().interpolation ==
      Interpolation::kNearest) {
    return ResizeNearest(context);
  }
  return Dispatch<float, int8_t, uint8_t, int16_t>(
      context.output().dtype,
      [&]<typename T>() { return ResizeLinear<T>(context); });
}

constexpr KernelEntry kKernels[] = {{OpKind::kResize, RunResize}};

}  // namespace

std::span<const KernelEntry> ResizeKernels() { return kKernels; }

}  // namespace assay::reference
