#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_POOLING_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_POOLING_H_

#include <cstdint>
#include <vector>

#include "validator/ir/attributes/activation.h"
#include "validator/ir/attributes/sliding_window.h"

namespace assay {

enum class PoolFunction : uint8_t {
  kAverage,
  kMax,
  // The root of the mean of the squares.
  kL2,
  // The p-th root of the sum of |x|^p.
  kNorm,
};

// An average divides by the number of the window's positions that lie in this.
enum class AverageOver : uint8_t { kInput, kPaddedInput, kWholeWindow };

// kPool: (input) -> (output, indices?). Only kMax has indices: int64 positions
// in the flattened input, each of the first largest element of its window.
struct PoolAttributes {
  PoolFunction function = PoolFunction::kAverage;
  SlidingWindow window;
  // The window's extent along each spatial axis. Empty for a global pool, whose
  // window has no `axes` either and is as large as the input.
  std::vector<int64_t> extents;
  Activation activation = Activation::kNone;
  AverageOver average_over = AverageOver::kInput;
  // The p of kNorm.
  double power = 2;
  // Indices count the spatial axes with the first one innermost.
  bool column_major_indices = false;

  bool global() const { return extents.empty(); }
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_POOLING_H_
