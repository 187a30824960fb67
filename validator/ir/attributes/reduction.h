#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_REDUCTION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_REDUCTION_H_

#include <cstdint>
#include <vector>

#include "validator/ir/node_view.h"

namespace assay {

enum class Reduction : uint8_t {
  kMean,
  kSum,
  kProd,
  kMax,
  kMin,
  kAny,
  kAll,
  kL1,
  kSumSquare,
  // Of integers, these three round toward 0.
  kL2,
  kLogSum,
  kLogSumExp,
};

// kReduce: (input, axes) -> output. The axes are int32 or int64, and may be
// negative or repeated.
struct ReduceAttributes {
  Reduction reduction = Reduction::kSum;
  // Reduced axes stay, with an extent of 1.
  bool keep_dims = false;
  // With no axes, all are reduced. Otherwise each element is reduced alone.
  bool all_by_default = false;
  // The axes are a vector, and if constant name no axis of a scalar input.
  // Otherwise a scalar is reduced whatever they are.
  bool strict_axes = false;
  // The reference accumulates floats as float64, and a maximum or minimum
  // starts from an infinity instead of the extreme finite value.
  bool precise = false;
};

// For each axis of a kReduce node's input, whether it is reduced. The node's
// axes are a constant, and the input's rank is known.
std::vector<bool> ConstantReducedAxes(const NodeView& node);

// kArgReduce: (input, axis) -> the index of the first extreme along the axis.
struct ArgReduceAttributes {
  // kMax or kMin.
  Reduction reduction = Reduction::kMax;
  // Otherwise the indices are int32.
  bool int64_indices = false;
  // The axis stays, with an extent of 1.
  bool keep_dims = false;
  // The last extreme instead of the first.
  bool last = false;
};

// kCumSum: (input, axis) -> output.
struct CumSumAttributes {
  // kSum, kProd or kLogSumExp.
  Reduction reduction = Reduction::kSum;
  // An element does not count toward its own result.
  bool exclusive = false;
  bool reverse = false;
};

// kSegmentReduce: (data, ids, number of segments?) -> [segments, rest...],
// where the data's shape is that of the ids, then the rest. Without the number,
// the ids are an ascending vector whose last element is the last segment. With
// it, they come in any order, and a negative one drops its data.
struct SegmentReduceAttributes {
  // kSum, kProd, kMax or kMin.
  Reduction reduction = Reduction::kSum;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_REDUCTION_H_
