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

// kNoise: (operand) -> random numbers of the output's own type.
struct NoiseAttributes {
  enum Distribution : uint8_t {
    // Between `low` and `high`.
    kUniform,
    // With `mean` and `deviation`.
    kNormal,
    // 1 with the probability that the operand gives, and otherwise 0.
    kBernoulli,
  };
  Distribution distribution = kUniform;
  // Only its seeds are read.
  RandomAttributes stream;
  // The operand lists the result's extents. Otherwise it has its shape.
  bool operand_is_shape = false;
  float low = 0;
  float high = 1;
  float mean = 0;
  float deviation = 1;
};

// kDropout: (data, ratio?, training?) -> (result, mask of what was kept?), with
// RandomAttributes. In training it zeroes about `ratio` of the elements and
// enlarges the others to make up for them. Otherwise it keeps all.
namespace dropout {
enum Input { kData, kRatio, kTraining };

constexpr bool IsRatio(double value) { return value >= 0 && value < 1; }
}  // namespace dropout

// kRandomBits: (state) -> (next state, bits in the shape that the file states).
// The state is uint64: a key, a counter and, for Philox, maybe its upper half.
struct RandomBitsAttributes {
  enum Algorithm : uint8_t { kPhilox, kThreefry } algorithm = kPhilox;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_RANDOM_H_
