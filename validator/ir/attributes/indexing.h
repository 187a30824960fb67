#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_INDEXING_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_INDEXING_H_

#include <optional>

namespace assay {

// An index past its axis is a fault. So is a negative one, unless
// `negative_indices` has it count from the back.
//
// Kinds without attributes:
// kScatterNd: (indices [..., k], updates, extents) -> output, which starts as
//   zeros. Updates of one position add up.
// kSparseToDense: (indices [count, rank], extents, values, default value) ->
//   output. One value may stand for all, and the last of one position wins.
//   Indices into a vector may be [count] or a scalar.

// kGather: (data, indices) -> output, where the axes of `indices` replace
// `axis`. Indices are int16, int32 or int64.
struct GatherAttributes {
  // If negative, it counts from the back of `data`.
  int axis = 0;
  // How many leading axes `data` and `indices` share. If negative, it counts
  // from the back of `indices`.
  int batch_axes = 0;
  bool negative_indices = false;
};

// kGatherNd: (data, indices [..., k]) -> output [..., data's axes from
// batch_axes + k on].
struct GatherNdAttributes {
  // How many leading axes `data` and `indices` share. Not negative.
  int batch_axes = 0;
  bool negative_indices = false;
};

// kTopK: (input, k) -> (values, indices) of the k largest along an axis, the
// largest first. Of equal values the earlier comes first.
struct TopKAttributes {
  // May be negative.
  int axis = -1;
  // The k smallest instead, the smallest first.
  bool smallest = false;
};

// kNonZero: (input) -> int64 [count, rank], the positions that are not zero.
struct NonZeroAttributes {
  // The output is [rank, count], and a scalar counts as a vector.
  bool row_per_axis = false;
};

// kUnique: (input) -> (its distinct slices along an axis, each slice's position
// among them).
struct UniqueAttributes {
  // May be negative. If absent, the input is taken as a vector.
  std::optional<int> axis;
  // In ascending order, rather than in that of first appearance.
  bool sorted = false;
  // The outputs are (distinct slices, where each first appears?, each slice's
  // position among them?, how often each appears?).
  bool with_appearances = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_INDEXING_H_
