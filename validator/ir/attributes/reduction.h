#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_REDUCTION_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_REDUCTION_H_

#include <cstdint>

namespace assay {

enum class Reduction : uint8_t { kMean, kSum, kProd, kMax, kMin, kAny, kAll };

// kReduce: (input, axes) -> output. The axes are int32, and may be negative or
// repeated. With no axes, nothing is reduced.
struct ReduceAttributes {
  Reduction reduction = Reduction::kSum;
  // Reduced axes stay, with an extent of 1.
  bool keep_dims = false;
};

// kArgReduce: (input, axis) -> the index of the first extreme along the axis,
// which is dropped.
struct ArgReduceAttributes {
  // kMax or kMin.
  Reduction reduction = Reduction::kMax;
  // Otherwise the indices are int32.
  bool int64_indices = false;
};

// kCumSum: (input, axis) -> output.
struct CumSumAttributes {
  // An element does not count toward its own sum.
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
