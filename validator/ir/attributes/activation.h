#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_ACTIVATION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_ACTIVATION_H_

#include <cstdint>

namespace assay {

// A function that an operator applies to its own result. Only recurrent
// operators take the last two.
enum class Activation : uint8_t {
  kNone,
  kRelu,
  kReluN1To1,
  kRelu6,
  kTanh,
  kSignBit
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_ACTIVATION_H_
