#ifndef ASSAY_BACKENDS_REFERENCE_FFT_H_
#define ASSAY_BACKENDS_REFERENCE_FFT_H_

#include <complex>
#include <cstddef>
#include <vector>

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

// The discrete Fourier transform, in O(n log n) for every length. Kept in
// KernelContext::State() for a whole request, so that a loop is charged for it
// once.
class Fft {
 public:
  using Complex = std::complex<double>;

  // Prepares for `length` points, and for any smaller power of two.
  absl::Status Reserve(KernelContext& context, size_t length);

  Complex& operator[](size_t index) { return points_[index]; }

  // Replaces the first `length` points with their transform. Later points are
  // lost.
  void Transform(size_t length);

 private:
  void TransformPowerOfTwo(size_t length);
  void PrepareChirp(size_t length);

  std::vector<Complex> points_;
  std::vector<Complex> roots_;
  // For the last length reserved that is no power of two.
  std::vector<Complex> chirp_;
  std::vector<Complex> chirp_spectrum_;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_FFT_H_
