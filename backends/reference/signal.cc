#include "validator/ir/attributes/signal.h"

#include <algorithm>
#include <complex>

#include "backends/reference/families.h"
#include "backends/reference/fft.h"

namespace assay::reference {
namespace {

absl::Status RunRealFft(KernelContext& context) {
  const TensorView& input = context.input(0);
  const int64_t rows = input.dims[input.rank() - 2];
  const int64_t columns = input.dims.back();
  const int64_t height = context.input(1).as<const int32_t>()[0];
  const int64_t width = context.input(1).as<const int32_t>()[1];
  const int64_t bins = width / 2 + 1;
  Fft& fft = context.State<Fft>(0);
  RETURN_IF_ERROR(fft.Reserve(context, std::max(height, width)));

  for (int64_t image = 0, images = context.output().count() / (height * bins);
       image < images; ++image) {
    const float* samples = input.as<const float>() + image * rows * columns;
    auto* spectrum =
        context.output().as<std::complex<float>>() + image * height * bins;
    for (int64_t y = 0; y < height; ++y) {
      for (int64_t x = 0; x < width; ++x)
        fft[x] = y < rows && x < columns ? samples[y * columns + x] : 0;
      fft.Transform(width);
      for (int64_t x = 0; x < bins; ++x) spectrum[y * bins + x] = fft[x];
    }
    for (int64_t x = 0; x < bins; ++x) {
      for (int64_t y = 0; y < height; ++y) fft[y] = spectrum[y * bins + x];
      fft.Transform(height);
      for (int64_t y = 0; y < height; ++y) spectrum[y * bins + x] = fft[y];
    }
  }
  return absl::OkStatus();
}

template <typename T>
absl::Status TakePart(KernelContext& context) {
  using enum ComplexPartAttributes::Part;
  const auto part = context.attrs<ComplexPartAttributes>().part;
  std::ranges::transform(context.input(0).elements<const std::complex<T>>(),
                         context.output().as<T>(), [&](std::complex<T> value) {
                           if (part == kMagnitude) return std::abs(value);
                           return part == kReal ? value.real() : value.imag();
                         });
  return absl::OkStatus();
}

absl::Status RunComplexPart(KernelContext& context) {
  return context.output().dtype == DataType::kFloat32
             ? TakePart<float>(context)
             : TakePart<double>(context);
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kRealFft, RunRealFft},
    {OpKind::kComplexPart, RunComplexPart},
};

}  // namespace

std::span<const KernelEntry> SignalKernels() { return kKernels; }

}  // namespace assay::reference
