#include "backends/cpu/bytes.h"

#include "backends/cpu/memory.h"

namespace assay::cpu {
namespace {

// The odd lanes of a vector are read from one entry further on.
int64_t TableSize(int64_t channels) {
  return RoundUp(channels + kWraparound + 1, 2);
}

}  // namespace

bool IsPlainBytes(const Tensor& tensor) {
  return kEightBitTypes.contains(tensor.dtype) &&
         !tensor.quantization.per_axis() && tensor.quantization.scale() > 0;
}

ByteEncoding EncodingOf(const Tensor& tensor) {
  const uint8_t flip = tensor.dtype == DataType::kInt8 ? 0x80 : 0;
  return {.flip = flip,
          .zero_point =
              static_cast<uint8_t>(tensor.quantization.zero_point() + flip)};
}

ByteRange RangeOf(const Tensor& tensor, Activation activation) {
  const ByteEncoding encoding = EncodingOf(tensor);
  const IntegerRange stored =
      reference::ActivationRange(activation, tensor.dtype, tensor.quantization);
  return {.encoding = encoding,
          .min = static_cast<uint8_t>(stored.min + encoding.flip),
          .max = static_cast<uint8_t>(stored.max + encoding.flip)};
}

Requantization MakeRequantization(
    std::span<const reference::Multiplier> multipliers, ByteRange range) {
  Requantization result = {.method = range.min >= range.encoding.zero_point
                                         ? Rescaling::kPositive
                                         : Rescaling::kShrinking,
                           .channels = std::ssize(multipliers),
                           .range = range};
  result.roundings.resize(TableSize(result.channels));
  for (int64_t i = 0; i < std::ssize(result.roundings); ++i) {
    const reference::Multiplier multiplier = multipliers[i % result.channels];
    // A dead channel gives 0 with any shift.
    const int shift = multiplier.mantissa == 0 ? -1 : multiplier.shift;
    result.mantissas.push_back(multiplier.mantissa);
    result.shifts.push_back(shift);
    result.roundings[result.RoundingIndex(i)] =
        (1 << 30) + (int64_t{1} << (30 - shift));
    if (shift >= 0) result.method = Rescaling::kGeneral;
  }
  return result;
}

Requantization MakeRequantization(std::span<const float> scales,
                                  ByteRange range) {
  Requantization result = {.method = Rescaling::kFloat,
                           .channels = std::ssize(scales),
                           .range = range};
  for (int64_t i = 0; i < TableSize(result.channels); ++i)
    result.scales.push_back(scales[i % result.channels]);
  return result;
}

}  // namespace assay::cpu
