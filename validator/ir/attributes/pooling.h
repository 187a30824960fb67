#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_POOLING_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_POOLING_H_

#include <cstdint>
#include <vector>

#include "validator/ir/attributes/activation.h"
#include "validator/ir/attributes/sliding_window.h"

namespace assay {

enum class PoolFunction : uint8_t { kAverage, kMax, kL2 };

// kPool: (input) -> output. Padding takes no part in an average.
struct PoolAttributes {
  PoolFunction function = PoolFunction::kAverage;
  SlidingWindow window;
  // The window's extent along each spatial axis.
  std::vector<int64_t> extents;
  Activation activation = Activation::kNone;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_POOLING_H_
