#include "validator/ir/attributes/pooling.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include "backends/reference/dispatch.h"
#include "backends/reference/families.h"
#include "backends/reference/quantized_math.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/window_taps.h"

namespace assay::reference {
namespace {

template <typename T, typename Sum>
void Accumulate(PoolFunction function, const T* pixel, std::vector<Sum>& sums) {
  for (size_t channel = 0; channel < sums.size(); ++channel) {
    const Sum value = pixel[channel];
    Sum& sum = sums[channel];
    if (function == PoolFunction::kMax) {
      sum = std::max(sum, value);
    } else {
      sum += function == PoolFunction::kL2 ? value * value : value;
    }
  }
}

float Finish(PoolFunction function, float sum, int64_t count) {
  if (function == PoolFunction::kMax) return sum;
  const float mean = sum / static_cast<float>(count);
  return function == PoolFunction::kL2 ? std::sqrt(mean) : mean;
}

// Of stored values, with halves rounded away from zero.
int64_t Finish(PoolFunction function, int64_t sum, int64_t count) {
  if (function == PoolFunction::kMax) return sum;
  return (sum + (sum > 0 ? count : -count) / 2) / count;
}

template <typename T>
auto ClampOf(Activation activation, const TensorView& output) {
  if constexpr (std::is_integral_v<T>) {
    return ActivationRange(activation, output.dtype, *output.quantization);
  } else {
    return ActivationRange(activation);
  }
}

template <typename T>
absl::Status Pool(KernelContext& context) {
  using Sum = std::conditional_t<std::is_integral_v<T>, int64_t, float>;
  const auto& [function, window, extents, activation] =
      context.attrs<PoolAttributes>();
  const auto clamp = ClampOf<T>(activation, context.output());
  const Sum initial =
      function == PoolFunction::kMax ? std::numeric_limits<T>::lowest() : 0;
  const T* input = context.input(0).as<const T>();
  T* output = context.output().as<T>();
  WindowTaps taps(context, window, extents);
  const int64_t channels = context.output().dims.back();
  RETURN_IF_ERROR(ChargeTemporary(context, channels * sizeof(Sum)));
  std::vector<Sum> sums(channels);
  for (int64_t position = 0; position < taps.output_pixels(); ++position) {
    RETURN_IF_ERROR(context.CheckRunning());
    std::ranges::fill(sums, initial);
    taps.MoveTo(position);
    taps.ForEachPixel([&](int64_t pixel) {
      Accumulate(function, input + pixel * channels, sums);
    });
    const int64_t count = std::max<int64_t>(taps.count(), 1);
    for (const Sum sum : sums) {
      *output++ = static_cast<T>(
          std::clamp(Finish(function, sum, count), clamp.min, clamp.max));
    }
  }
  return absl::OkStatus();
}

absl::Status RunPool(KernelContext& context) {
  return Dispatch<float, int8_t, uint8_t, int16_t>(
      context.output().dtype, [&]<typename T>() { return Pool<T>(context); });
}

absl::Status SupportsPool(const NodeView& node) {
  return SupportsWindow(node.attrs<PoolAttributes>().window);
}

constexpr KernelEntry kKernels[] = {{OpKind::kPool, RunPool, SupportsPool}};

}  // namespace

std::span<const KernelEntry> PoolingKernels() { return kKernels; }

}  // namespace assay::reference
