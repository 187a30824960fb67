#include "validator/ir/attributes/signal.h"

#include <algorithm>
#include <complex>
#include <numbers>
#include <vector>

#include "backends/reference/families.h"

namespace assay::reference {
namespace {

using Complex = std::complex<double>;

// Kept for a whole request, so that a loop is charged for it once.
class Fft {
 public:
  // Makes room for `length` points, a power of two.
  absl::Status Reserve(KernelContext& context, size_t length) {
    if (length <= points_.size()) return absl::OkStatus();
    RETURN_IF_ERROR(context.Charge((length + length / 2) * sizeof(Complex)));
    points_.resize(length);
    roots_.resize(length / 2);
    for (size_t i = 0; i < roots_.size(); ++i)
      roots_[i] = std::polar(1.0, -2 * std::numbers::pi * i / length);
    return absl::OkStatus();
  }

  Complex& operator[](size_t index) { return points_[index]; }

  // Replaces the first `length` points with their transform (Cooley and Tukey).
  void Transform(size_t length) {
    for (size_t i = 1, reversed = 0; i < length; ++i) {
      size_t bit = length / 2;
      for (; reversed & bit; bit /= 2) reversed ^= bit;
      reversed |= bit;
      if (i < reversed) std::swap(points_[i], points_[reversed]);
    }
    for (size_t half = 1; half < length; half *= 2) {
      const size_t root_step = roots_.size() / half;
      for (size_t start = 0; start < length; start += 2 * half) {
        for (size_t i = 0; i < half; ++i) {
          const Complex odd = points_[start + half + i] * roots_[i * root_step];
          points_[start + half + i] = points_[start + i] - odd;
          points_[start + i] += odd;
        }
      }
    }
  }

 private:
  std::vector<Complex> points_;
  std::vector<Complex> roots_;
};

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
