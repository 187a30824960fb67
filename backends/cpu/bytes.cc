#include "backends/cpu/bytes.h"

#include <algorithm>

namespace assay::cpu {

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
  const bool all_alike =
      std::ranges::all_of(multipliers, [&](reference::Multiplier multiplier) {
        return multiplier.mantissa == multipliers[0].mantissa &&
               multiplier.shift == multipliers[0].shift;
      });
  Requantization result = {.channels = all_alike ? 1 : std::ssize(multipliers),
                           .range = range,
                           .positive = range.min >= range.encoding.zero_point};
  for (int64_t i = 0; i < result.channels + kWraparound; ++i) {
    const reference::Multiplier multiplier = multipliers[i % result.channels];
    // A dead channel gives 0 with any shift.
    const int shift = multiplier.mantissa == 0 ? -1 : multiplier.shift;
    result.mantissas.push_back(multiplier.mantissa);
    result.shifts.push_back(shift);
    result.positive &= shift < 0;
  }
  return result;
}

}  // namespace assay::cpu
