#include "backends/reference/fft.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <utility>

namespace assay::reference {
namespace {

// The power of two that a transform of `length` points is computed with.
size_t PaddedLength(size_t length) {
  return std::has_single_bit(length) ? length : std::bit_ceil(2 * length - 1);
}

}  // namespace

absl::Status Fft::Reserve(KernelContext& context, size_t length) {
  const size_t padded = PaddedLength(length);
  if (padded > points_.size()) {
    RETURN_IF_ERROR(context.Charge((padded + padded / 2) * sizeof(Complex)));
    points_.resize(padded);
    roots_.resize(padded / 2);
    for (size_t i = 0; i < roots_.size(); ++i)
      roots_[i] = std::polar(1.0, -2 * std::numbers::pi * i / padded);
  }
  if (padded == length || chirp_.size() == length) return absl::OkStatus();
  if (padded > chirp_spectrum_.capacity())
    RETURN_IF_ERROR(context.Charge((padded + padded / 2) * sizeof(Complex)));
  PrepareChirp(length);
  return absl::OkStatus();
}

void Fft::PrepareChirp(size_t length) {
  const size_t padded = PaddedLength(length);
  chirp_.resize(length);
  std::fill_n(points_.begin(), padded, 0);
  for (size_t i = 0; i < length; ++i) {
    // Whole turns are taken out first, where that is exact.
    const auto phase = static_cast<double>(i * i % (2 * length));
    chirp_[i] = std::polar(1.0, -std::numbers::pi * phase / length);
    points_[i] = points_[(padded - i) % padded] =
        std::conj(chirp_[i]) / static_cast<double>(padded);
  }
  TransformPowerOfTwo(padded);
  chirp_spectrum_.assign(points_.begin(), points_.begin() + padded);
}

// Bluestein's algorithm: the transform is a convolution with a chirp, which may
// be padded to any length.
void Fft::Transform(size_t length) {
  const size_t padded = PaddedLength(length);
  if (padded == length) return TransformPowerOfTwo(length);
  for (size_t i = 0; i < padded; ++i)
    points_[i] = i < length ? points_[i] * chirp_[i] : 0;
  TransformPowerOfTwo(padded);
  // Between two conjugations, a transform is its own inverse.
  for (size_t i = 0; i < padded; ++i)
    points_[i] = std::conj(points_[i] * chirp_spectrum_[i]);
  TransformPowerOfTwo(padded);
  for (size_t i = 0; i < length; ++i)
    points_[i] = std::conj(points_[i]) * chirp_[i];
}

// Cooley and Tukey's algorithm.
void Fft::TransformPowerOfTwo(size_t length) {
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

}  // namespace assay::reference
