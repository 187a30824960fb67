#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_RANDOM_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_RANDOM_H_

#include <cstdint>

namespace assay {

// kRandom: (shape) -> float32 output, uniform in [0, 1) or standard normal.
// kMultinomial: (logits [batch,classes], samples) -> classes [batch,samples].
// Each node has its own Philox stream, which starts anew with each request.
struct RandomAttributes {
  // When both are 0, each request draws its own.
  int64_t seed = 0;
  int64_t seed2 = 0;
  bool normal = false;
};

// kRandomBits: (state) -> (next state, bits in the shape that the file states).
// The state is uint64: a key, a counter and, for Philox, maybe its upper half.
struct RandomBitsAttributes {
  enum Algorithm : uint8_t { kPhilox, kThreefry } algorithm = kPhilox;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_RANDOM_H_
