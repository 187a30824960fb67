#ifndef ASSAY_BACKENDS_REFERENCE_LINEAR_QUANTIZATION_H_
#define ASSAY_BACKENDS_REFERENCE_LINEAR_QUANTIZATION_H_

#include <cstdint>

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

// Fails on a meaningless scale among those of an operand.
absl::Status CheckScales(const Operands& operands, int input);

// 0 for an absent operand.
double ZeroPointAt(const Operands& operands, int input, int64_t index);

// Rounds a number of `steps` above the zero point to the output's type.
// `saturate` is that of MinifloatRounding.
void StoreQuantized(const TensorView& output, int64_t index, double steps,
                    double zero_point, bool saturate = true);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_LINEAR_QUANTIZATION_H_
