#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_INDEXING_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_INDEXING_H_

namespace assay {

// An index that is negative or past its axis is a fault.
//
// Kinds without attributes:
// kGatherNd: (data, indices [..., k]) -> output [..., data's axes from k on].
// kScatterNd: (indices [..., k], updates, extents) -> output, which starts as
//   zeros. Updates of one position add up.
// kSparseToDense: (indices [count, rank], extents, values, default value) ->
//   output. One value may stand for all, and the last of one position wins.
//   Indices into a vector may be [count] or a scalar.
// kTopK: (input, k) -> (values, indices) of the k largest along the last axis,
//   in descending order. Of equal values the earlier comes first.
// kNonZero: (input) -> int64 [count, rank], the positions that are not zero.
// kUnique: (input [n]) -> (its distinct values in order of first appearance,
//   each input's position among them [n]).

// kGather: (data, indices) -> output, where the axes of `indices` replace
// `axis`. Indices are int16, int32 or int64.
struct GatherAttributes {
  // If negative, it counts from the back of `data`.
  int axis = 0;
  // How many leading axes `data` and `indices` share. If negative, it counts
  // from the back of `indices`.
  int batch_axes = 0;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_INDEXING_H_
