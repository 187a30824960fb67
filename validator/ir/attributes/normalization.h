#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_NORMALIZATION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_NORMALIZATION_H_

namespace assay {

// kSoftmax and kLogSoftmax: (input) -> output, of beta * input along the last
// axis.
struct SoftmaxAttributes {
  float beta = 1;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_NORMALIZATION_H_
