#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_NORMALIZATION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_NORMALIZATION_H_

#include <cstdint>

#include "validator/ir/shape.h"

namespace assay {

// kSoftmax and kLogSoftmax: (input) -> output, of beta * input along `axis`.
// kHardmax: likewise, with 1 for the first of the largest and 0 for the others.
// Quantized forms keep the default axis.
struct SoftmaxAttributes {
  float beta = 1;
  int32_t axis = -1;
  // The axes from `axis` to the last count as one.
  bool flatten = false;

  bool IsAlongLastAxis(const Shape& input) const {
    return axis == -1 || axis == input.rank() - 1;
  }
};

// kL2Norm: (input) -> output, each line along `axis` over its length. A line of
// zeros stays so. Quantized forms keep the default axis and order.
struct L2NormAttributes {
  // The least length that a float line is divided by.
  float epsilon = 0;
  int32_t axis = -1;
  // With 1, the length is the sum of the magnitudes.
  int32_t order = 2;
};

// kLocalResponseNorm: (input) -> output, each element over
// (bias + alpha * s)^beta, where s sums the squares of the elements within
// `radius` of it along `axis`.
struct LocalResponseNormAttributes {
  int64_t radius = 0;
  float bias = 0;
  float alpha = 0;
  float beta = 0;
  int32_t axis = -1;
  // The sum takes one more element at its upper end.
  bool even = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_NORMALIZATION_H_
