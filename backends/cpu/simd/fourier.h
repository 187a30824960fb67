#ifndef ASSAY_BACKENDS_CPU_SIMD_FOURIER_H_
#define ASSAY_BACKENDS_CPU_SIMD_FOURIER_H_

#include <complex>
#include <cstdint>

#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// Frames of a real signal, each of which becomes the first `bins` of its
// spectrum.
struct Frames {
  const float* signal;
  int64_t count;
  int64_t step;
  // A power of two, from 2 to kLongestFrame.
  int64_t length;
  // The samples that a frame reads. It is 0 from there to its length.
  int64_t samples;
  // Null for none.
  const float* window;
  int64_t bins;
};

inline constexpr int64_t kLongestFrame = 8192;
// The most frames that are transformed together.
inline constexpr int64_t kFramesAtOnce = kMaxVectorBytes / sizeof(float);

// `memory` has 2 * length * kMaxVectorBytes.
void TransformFrames(Target target, const Frames& frames, float* memory,
                     std::complex<float>* spectra);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_FOURIER_H_
