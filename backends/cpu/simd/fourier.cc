#include "backends/cpu/simd/fourier.h"

#include <algorithm>
#include <array>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/fourier.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

using Complex = std::complex<float>;

// Each lane belongs to another frame, so no step shuffles.
struct Point {
  float real[kLanes];
  float imaginary[kLanes];
};

// In the order of their reversed bits.
void ReadPoints(const Frames frames, int64_t length, Point* points) {
  std::fill_n(points, length, Point());
  for (int64_t i = 0, place = 0; i < HWY_MIN(length, frames.samples); ++i) {
    const float weight = frames.window != nullptr ? frames.window[i] : 1;
    for (int64_t frame = 0; frame < frames.count; ++frame)
      points[place].real[frame] =
          frames.signal[frame * frames.step + i] * weight;
    int64_t bit = length / 2;
    for (; (place & bit) != 0; bit /= 2) place ^= bit;
    place |= bit;
  }
}

HWY_INLINE void Butterfly(Complex root, Point& even, Point& odd) {
  const Floats d;
  const FloatVector x = hn::LoadU(d, odd.real);
  const FloatVector y = hn::LoadU(d, odd.imaginary);
  const auto spread = [&](FloatVector turned, float* sum, float* difference)
                          ASSAY_INLINED {
                            const FloatVector base = hn::LoadU(d, sum);
                            hn::StoreU(base + turned, d, sum);
                            hn::StoreU(base - turned, d, difference);
                          };
  spread(hn::MulSub(x, All(root.real()), y * All(root.imag())), even.real,
         odd.real);
  spread(hn::MulAdd(x, All(root.imag()), y * All(root.real())), even.imaginary,
         odd.imaginary);
}

// Halves first, which then stay in cache.
void Combine(const Complex* roots, int64_t root_stride, int64_t length,
             Point* points) {
  const int64_t half = length / 2;
  if (half > 1) {
    Combine(roots, 2 * root_stride, half, points);
    Combine(roots, 2 * root_stride, half, points + half);
  }
  for (int64_t k = 0; k < half; ++k)
    Butterfly(roots[k * root_stride], points[k], points[half + k]);
}

// `roots` has e^(-2 pi i k / kLongestFrame) for each k below half of that.
void Transform(const Complex* roots, const Frames& all, float* memory,
               Complex* spectra) {
  const int64_t length = all.length;
  auto* points = reinterpret_cast<Point*>(memory);
  for (int64_t first = 0; first < all.count; first += kLanes) {
    Frames frames = all;
    frames.signal += first * all.step;
    frames.count = HWY_MIN(kLanes, all.count - first);
    ReadPoints(frames, length, points);
    Combine(roots, kLongestFrame / length, length, points);
    for (int64_t bin = 0; bin < frames.bins; ++bin) {
      for (int64_t frame = 0; frame < frames.count; ++frame)
        spectra[(first + frame) * frames.bins + bin] = {
            points[bin].real[frame], points[bin].imaginary[frame]};
    }
  }
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

void TransformFrames(Target target, const Frames& frames, float* memory,
                     std::complex<float>* spectra) {
  static const auto kRoots = [] {
    std::array<std::complex<float>, kLongestFrame / 2> roots;
    for (size_t k = 0; k < roots.size(); ++k)
      roots[k] = std::complex<float>(
          std::polar(1.0, -2 * std::numbers::pi * k / kLongestFrame));
    return roots;
  }();
  ASSAY_FOR_TARGET(target, Transform)(kRoots.data(), frames, memory, spectra);
}

}  // namespace assay::cpu
#endif
