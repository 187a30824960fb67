#include "validator/ir/attributes/pooling.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include "backends/reference/channel_order.h"
#include "backends/reference/dispatch.h"
#include "backends/reference/families.h"
#include "backends/reference/quantized_math.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "backends/reference/window_taps.h"

namespace assay::reference {
namespace {

// Where a pool's windows lie.
struct Windows {
  explicit Windows(const Operands& operands)
      : Windows(operands.attrs<PoolAttributes>(), operands.input(0).dims,
                operands.output().dims) {}
  Windows(const PoolAttributes& pool, const Extents& from, const Extents& to)
      : input(ChannelOrder::Of(from, pool.window.layout)),
        output(ChannelOrder::Of(to, pool.window.layout)),
        taps(pool.window,
             pool.global() ? SpatialExtents(from, pool.window.layout)
                           : std::span(pool.extents),
             from, to) {}

  ChannelOrder input;
  ChannelOrder output;
  WindowTaps taps;
};

template <typename Sum>
Sum Accumulate(const PoolAttributes& pool, Sum sum, Sum value) {
  if (pool.function == PoolFunction::kMax) return std::max(sum, value);
  if (pool.function == PoolFunction::kAverage) return sum + value;
  if (pool.function == PoolFunction::kL2) return sum + value * value;
  return sum + static_cast<Sum>(std::pow(std::abs(value), pool.power));
}

int64_t Divisor(const PoolAttributes& pool, const WindowTaps& taps) {
  if (pool.average_over == AverageOver::kInput) return taps.count();
  return pool.average_over == AverageOver::kPaddedInput ? taps.PaddedCount()
                                                        : Product(pool.extents);
}

template <typename Real>
Real Finish(const PoolAttributes& pool, Real sum, int64_t count) {
  if (pool.function == PoolFunction::kMax) return sum;
  if (pool.function == PoolFunction::kNorm)
    return static_cast<Real>(std::pow(sum, 1 / pool.power));
  const Real mean = sum / static_cast<Real>(count);
  return pool.function == PoolFunction::kL2 ? std::sqrt(mean) : mean;
}

// Of stored values, with halves rounded away from zero.
int64_t Finish(const PoolAttributes& pool, int64_t sum, int64_t count) {
  if (pool.function == PoolFunction::kMax) return sum;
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
  using Sum = std::conditional_t<std::is_integral_v<T>, int64_t, T>;
  const auto& pool = context.attrs<PoolAttributes>();
  const auto clamp = ClampOf<T>(pool.activation, context.output());
  const Sum initial = pool.function == PoolFunction::kMax
                          ? std::numeric_limits<T>::lowest()
                          : 0;
  auto [from, to, taps] = Windows(context);
  RETURN_IF_ERROR(ChargeTemporary(context, to.count * sizeof(Sum)));
  std::vector<Sum> sums(to.count);
  for (int64_t position = 0; position < taps.output_pixels(); ++position) {
    RETURN_IF_ERROR(context.CheckRunning());
    std::ranges::fill(sums, initial);
    taps.MoveTo(position);
    taps.ForEachPixel([&](int64_t pixel) {
      const T* input = context.input(0).as<const T>() + from.First(pixel);
      for (int64_t i = 0; i < from.count; ++i)
        sums[i] = Accumulate<Sum>(pool, sums[i], input[i * from.stride]);
    });
    const int64_t count = std::max<int64_t>(Divisor(pool, taps), 1);
    T* output = context.output().as<T>() + to.First(position);
    for (int64_t i = 0; i < to.count; ++i) {
      output[i * to.stride] = static_cast<T>(
          std::clamp<Sum>(Finish(pool, sums[i], count), clamp.min, clamp.max));
    }
  }
  return absl::OkStatus();
}

// The same pixel, counted with the first spatial axis innermost.
int64_t ColumnMajor(int64_t pixel, std::span<const int64_t> spatial) {
  int64_t within_image = 0;
  for (auto extent = spatial.rbegin(); extent != spatial.rend(); ++extent) {
    within_image = within_image * *extent + pixel % *extent;
    pixel /= *extent;
  }
  return pixel * Product(spatial) + within_image;
}

// The first pixel of the window that holds `value` in the channel that lies
// `offset` elements on, or -1.
int64_t FindPixel(const Windows& windows, const TensorView& input,
                  int64_t offset, double value) {
  int64_t found = -1;
  windows.taps.ForEachPixel([&](int64_t pixel) {
    if (found < 0 &&
        Load<double>(input, windows.input.First(pixel) + offset) == value)
      found = pixel;
  });
  return found;
}

// Finds the maxima of the first output again in the input.
absl::Status WriteIndices(KernelContext& context) {
  const auto& pool = context.attrs<PoolAttributes>();
  const TensorView& input = context.input(0);
  Windows windows(context);
  auto& [from, to, taps] = windows;
  for (int64_t position = 0; position < taps.output_pixels(); ++position) {
    RETURN_IF_ERROR(context.CheckRunning());
    taps.MoveTo(position);
    for (int64_t channel = 0; channel < to.count; ++channel) {
      const int64_t element = to.First(position) + channel * to.stride;
      const int64_t offset = channel * from.stride;
      int64_t pixel = FindPixel(windows, input, offset,
                                Load<double>(context.output(), element));
      if (pixel >= 0 && pool.column_major_indices)
        pixel =
            ColumnMajor(pixel, SpatialExtents(input.dims, pool.window.layout));
      context.output(1).as<int64_t>()[element] =
          pixel < 0 ? -1 : from.First(pixel) + offset;
    }
  }
  return absl::OkStatus();
}

absl::Status RunPool(KernelContext& context) {
  RETURN_IF_ERROR((Dispatch<float, double, int8_t, uint8_t, int16_t>(
      context.output().dtype, [&]<typename T>() { return Pool<T>(context); })));
  return context.output_count() > 1 ? WriteIndices(context) : absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {{OpKind::kPool, HalvesWidened<RunPool>}};

}  // namespace

std::span<const KernelEntry> PoolingKernels() { return kKernels; }

}  // namespace assay::reference
