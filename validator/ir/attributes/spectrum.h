#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_SPECTRUM_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_SPECTRUM_H_

#include <array>
#include <cmath>

namespace assay {

// The last axis of a signal holds a real part, and maybe an imaginary one.
//
// kDft: (signal, length?, axis) -> its transform along the axis, once that is
// cut or padded with zeros to the length.
// kStft: (signal [batch,samples,parts] or [batch,samples], step, window?,
// length?) -> [batch,frames,bins,2]. A frame has the length, or else the
// window's, or else the signal's. It is never `inverse`.
struct FourierAttributes {
  bool inverse = false;
  // The spectrum has only the first length / 2 + 1 bins. The inverse of such a
  // spectrum is real.
  bool one_sided = false;
};

namespace dft {
enum Input { kSignal, kLength, kAxis };
}  // namespace dft

namespace stft {
enum Input { kSignal, kStep, kWindow, kLength };
}  // namespace stft

// kCosineWindow: (size) -> [size]. Element n is the sum over k of
// coefficients[k] * cos(2 pi k n / period).
struct CosineWindowAttributes {
  std::array<double, 3> coefficients = {};
  // The period is the size. Otherwise it is one less.
  bool periodic = true;
};

// kMelMatrix: five scalars -> [length / 2 + 1, bands]. Each column is a
// triangle, and their corners are evenly spaced on the mel scale.
namespace mel {
enum Input { kBands, kLength, kSampleRate, kLowerEdge, kUpperEdge };

// The bin of a spectrum that a frequency falls in.
inline double BinOf(double hertz, double length, double sample_rate) {
  return std::floor((length + 1) * hertz / sample_rate);
}
}  // namespace mel

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_SPECTRUM_H_
