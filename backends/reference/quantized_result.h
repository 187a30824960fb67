#ifndef ASSAY_BACKENDS_REFERENCE_QUANTIZED_RESULT_H_
#define ASSAY_BACKENDS_REFERENCE_QUANTIZED_RESULT_H_

#include <algorithm>
#include <cstdint>

#include "backends/reference/quantized_math.h"
#include "validator/ir/graph.h"

namespace assay::reference {

// The last step of a quantized kernel: adds the zero point and clamps.
struct QuantizedResult {
  explicit QuantizedResult(const Tensor& output,
                           Activation activation = Activation::kNone)
      : zero_point(output.quantization.zero_point()),
        range(ActivationRange(activation, output.dtype, output.quantization)) {}

  int32_t operator()(int64_t steps) const {
    return static_cast<int32_t>(
        std::clamp(steps + zero_point, range.min, range.max));
  }

  int32_t zero_point;
  IntegerRange range;
};

// multiplier * 2^exponent, held to the shifts that Rescale() takes.
inline Multiplier Shifted(Multiplier multiplier, int exponent) {
  const int shift = multiplier.shift + exponent;
  if (shift < -31) return {};
  return {multiplier.mantissa, std::min(shift, 30)};
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_QUANTIZED_RESULT_H_
