#include "validator/ir/attributes/spectrum.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "backends/reference/families.h"
#include "backends/reference/fft.h"
#include "backends/reference/store_number.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

using Complex = Fft::Complex;

// A tensor as complex numbers of one or two parts.
struct Signal {
  const TensorView& tensor;
  int64_t parts;

  Complex Get(int64_t index) const {
    return {Load<double>(tensor, index * parts),
            parts == 2 ? Load<double>(tensor, index * parts + 1) : 0};
  }
  void Set(int64_t index, Complex value) const {
    Store(tensor, index * parts, value.real());
    if (parts == 2) Store(tensor, index * parts + 1, value.imag());
  }
};

int64_t IntegerOf(const Operands& operands, int input) {
  return Load<int64_t>(operands.input(input), 0);
}

// Transforms the first `length` points, of which a one-sided inverse reads
// half.
void TransformPoints(const FourierAttributes& options, Fft& fft,
                     int64_t length) {
  if (!options.inverse) return fft.Transform(length);
  for (int64_t i = length / 2 + 1; options.one_sided && i < length; ++i)
    fft[i] = std::conj(fft[length - i]);
  for (int64_t i = 0; i < length; ++i) fft[i] = std::conj(fft[i]);
  fft.Transform(length);
  for (int64_t i = 0; i < length; ++i)
    fft[i] = std::conj(fft[i]) / static_cast<double>(length);
}

absl::Status RunDft(KernelContext& context) {
  const auto& options = context.attrs<FourierAttributes>();
  const Extents& from = context.input(dft::kSignal).dims;
  const Extents& to = context.output().dims;
  const Signal input = {context.input(dft::kSignal), from.back()};
  const Signal output = {context.output(), to.back()};
  const int64_t rank = std::ssize(from);
  const int64_t axis = (IntegerOf(context, dft::kAxis) + rank) % rank;
  const int64_t length = context.has_input(dft::kLength)
                             ? IntegerOf(context, dft::kLength)
                         : options.inverse ? to[axis]
                                           : from[axis];
  const int64_t outer = Product(std::span(to).first(axis));
  const int64_t inner = Product(std::span(to).subspan(axis + 1)) / to.back();
  Fft& fft = context.State<Fft>(0);
  RETURN_IF_ERROR(fft.Reserve(context, length));

  for (int64_t block = 0; block < outer; ++block) {
    for (int64_t lane = 0; lane < inner; ++lane) {
      RETURN_IF_ERROR(context.CheckRunning());
      for (int64_t i = 0; i < length; ++i) {
        fft[i] = i < from[axis]
                     ? input.Get((block * from[axis] + i) * inner + lane)
                     : 0;
      }
      TransformPoints(options, fft, length);
      for (int64_t i = 0; i < to[axis]; ++i)
        output.Set((block * to[axis] + i) * inner + lane, fft[i]);
    }
  }
  return absl::OkStatus();
}

absl::Status RunStft(KernelContext& context) {
  const Extents& from = context.input(stft::kSignal).dims;
  const Extents& to = context.output().dims;
  const Signal input = {context.input(stft::kSignal),
                        from.size() == 3 ? from[2] : 1};
  const Signal output = {context.output(), 2};
  const bool windowed = context.has_input(stft::kWindow);
  const int64_t step = IntegerOf(context, stft::kStep);
  const int64_t length = context.has_input(stft::kLength)
                             ? IntegerOf(context, stft::kLength)
                         : windowed ? context.input(stft::kWindow).count()
                                    : from[1];
  Fft& fft = context.State<Fft>(0);
  RETURN_IF_ERROR(fft.Reserve(context, length));

  for (int64_t frame = 0; frame < to[0] * to[1]; ++frame) {
    RETURN_IF_ERROR(context.CheckRunning());
    const int64_t start = frame / to[1] * from[1] + frame % to[1] * step;
    for (int64_t i = 0; i < length; ++i) {
      fft[i] = input.Get(start + i);
      if (windowed) fft[i] *= Load<double>(context.input(stft::kWindow), i);
    }
    fft.Transform(length);
    for (int64_t i = 0; i < to[2]; ++i) output.Set(frame * to[2] + i, fft[i]);
  }
  return absl::OkStatus();
}

absl::Status RunCosineWindow(KernelContext& context) {
  const auto& window = context.attrs<CosineWindowAttributes>();
  const int64_t size = context.output().count();
  const auto period = static_cast<double>(window.periodic ? size : size - 1);
  for (int64_t n = 0; n < size; ++n) {
    const double angle = 2 * std::numbers::pi * n / period;
    StoreNumber(context.output(), n,
                window.coefficients[0] +
                    window.coefficients[1] * std::cos(angle) +
                    window.coefficients[2] * std::cos(2 * angle));
  }
  return absl::OkStatus();
}

double ToMel(double hertz) { return 2595 * std::log10(1 + hertz / 700); }
double ToHertz(double mel) { return 700 * (std::pow(10, mel / 2595) - 1); }

// The height at `bin` of a triangle with these corners. A side may be upright.
double Triangle(double bin, double left, double peak, double right) {
  if (bin == peak) return 1;
  if (bin <= left || bin >= right) return 0;
  return bin < peak ? (bin - left) / (peak - left)
                    : (right - bin) / (right - peak);
}

absl::Status RunMelMatrix(KernelContext& context) {
  const auto number = [&](int input) {
    return Load<double>(context.input(input), 0);
  };
  const TensorView& output = context.output();
  const int64_t bands = output.dims[1];
  const double lowest = ToMel(number(mel::kLowerEdge));
  // As in ONNX's own tests, the last corner is a step short of the upper edge.
  const double step = (ToMel(number(mel::kUpperEdge)) - lowest) / (bands + 2);
  const auto corner = [&](int64_t index) {
    return mel::BinOf(ToHertz(lowest + index * step), number(mel::kLength),
                      number(mel::kSampleRate));
  };
  for (int64_t band = 0; band < bands; ++band) {
    const double left = corner(band);
    const double peak = corner(band + 1);
    const double right = corner(band + 2);
    for (int64_t bin = 0; bin < output.dims[0]; ++bin)
      StoreNumber(output, bin * bands + band, Triangle(bin, left, peak, right));
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kDft, RunDft},
    {OpKind::kStft, RunStft},
    {OpKind::kCosineWindow, RunCosineWindow},
    {OpKind::kMelMatrix, RunMelMatrix},
};

}  // namespace

std::span<const KernelEntry> SpectrumKernels() { return kKernels; }

}  // namespace assay::reference
