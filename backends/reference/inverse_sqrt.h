#ifndef ASSAY_BACKENDS_REFERENCE_INVERSE_SQRT_H_
#define ASSAY_BACKENDS_REFERENCE_INVERSE_SQRT_H_

#include <cstdint>

#include "backends/reference/quantized_math.h"

namespace assay::reference {

// 1 / sqrt(x) as TFLite's integer kernels find it, with 0 counted as 1. The
// mantissa is not normalized, which matters to how Rescale() rounds.
Multiplier InverseSqrt(int64_t x);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_INVERSE_SQRT_H_
