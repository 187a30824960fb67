#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_SIGNAL_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_SIGNAL_H_

#include <cstdint>

namespace assay {

// kRealFft: (input [...,rows,columns], lengths [2]) -> complex64
// [...,height,width/2+1]. The input is cut or padded with zeros to the lengths,
// which are powers of two. No attributes.

// kComplexPart: (complex input) -> real output.
struct ComplexPartAttributes {
  enum Part : uint8_t { kReal, kImaginary, kMagnitude } part = kReal;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_SIGNAL_H_
