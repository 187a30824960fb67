#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_NORMALIZATION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_NORMALIZATION_H_

#include <cstdint>

namespace assay {

// kSoftmax and kLogSoftmax: (input) -> output, of beta * input along the last
// axis.
struct SoftmaxAttributes {
  float beta = 1;
};

// kL2Norm: (input) -> output, each row along the last axis over its length.
struct L2NormAttributes {
  // The least length that a float row is divided by.
  float epsilon = 0;
};

// kLocalResponseNorm: (input) -> output, each element over
// (bias + alpha * s)^beta, where s sums the squares of the elements within
// `radius` of it along the last axis.
struct LocalResponseNormAttributes {
  int64_t radius = 0;
  float bias = 0;
  float alpha = 0;
  float beta = 0;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_NORMALIZATION_H_
