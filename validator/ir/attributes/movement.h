#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_MOVEMENT_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_MOVEMENT_H_

#include <cstdint>

namespace assay {

// Unless a kind says otherwise, it copies stored values without rescaling, an
// axis may be negative to count from the back, and an operand that holds axes,
// positions or sizes is int32 or int64 and need not be constant.
//
// Kinds without attributes:
// kTranspose: (input, permutation?) -> output, whose axis i is the input's axis
//   permutation[i]. Without one, the order of the axes is reversed.
// kSlice: (input, begins, sizes) -> output. A size of -1 reaches the end.
// kUpdateSlice: (input, update, begins) -> the input with the update in place.
//   Begins are clamped so that the update fits.
// kDilate: (input, dilations, fill value) -> output, with dilations[i] - 1 fill
//   values between neighbours on axis i.
// kReverse: (input, axes) -> output.
// kTile: (input, multiples) -> output.
// kSpaceToBatch: (input [batch, spatial..., channels], blocks [spatial],
//   paddings [spatial, 2]) -> output. Pads with the zero point. The position in
//   the block is the major part of the output's batch index.
// kBatchToSpace: (input, blocks, crops [spatial, 2]) -> output. The inverse.
// kMatrixDiag: (diagonals [..., n]) -> matrices [..., n, n], 0 elsewhere.
// kMatrixSetDiag: (matrices [..., m, n], diagonals [..., min(m, n)]) -> output.

// kConcat: (parts...) -> output. A uint8 part whose quantization is not the
// output's is rescaled. Scalars are joined into a vector.
// kStack: (parts...) -> output, where `axis` is new.
// kUnstack: (input) -> one part for each index of `axis`, without that axis.
struct AxisAttributes {
  int axis = 0;
};

// kSplit: (input, axis, sizes?) -> parts. Without sizes the parts are equal.
struct SplitAttributes {
  // One size may be -1, for the rest.
  bool open_size = true;
  // Equal parts are rounded up, and the last has what is left.
  bool uneven = false;
};

// kBroadcastTo: (input, extents) -> output.
struct BroadcastAttributes {
  // The output has the shape that the input's and `extents` broadcast to.
  bool two_way = false;
};

// kStridedSlice: (input, begins, ends, strides) -> output, as NumPy indexes
// with one entry for each element of the three vectors. Bit i of a mask is
// about entry i. ResolveStridedSlice() gives the meaning.
struct StridedSliceAttributes {
  // The entry has no begin, or no end.
  uint32_t begin_mask = 0;
  uint32_t end_mask = 0;
  // The entry is `...`.
  uint32_t ellipsis_mask = 0;
  // The entry adds an axis of extent 1.
  uint32_t new_axis_mask = 0;
  // The entry takes the one index `begin`, and drops the axis.
  uint32_t shrink_mask = 0;
  // Each end counts from its begin.
  bool end_is_offset = false;
};

enum class PadMode : uint8_t {
  // With the fill value, or else the zero point.
  kConstant,
  // abc becomes cb|abc|ba.
  kReflect,
  // abc becomes ba|abc|cb.
  kSymmetric,
  // abc becomes aa|abc|cc.
  kEdge,
  // abc becomes bc|abc|ab.
  kWrap,
};

// kPad: (input, paddings, fill value?, axes?) -> output.
struct PadAttributes {
  PadMode mode = PadMode::kConstant;
  // If false, `paddings` is [rank, 2], each row has the amounts before and
  // after an axis, none is negative, and there are no `axes`.
  // If true, it is a vector of the amounts before each of `axes`, or of all
  // axes, and then of those after. A negative amount crops before anything is
  // added, and a mirror may reach further than the axis is long.
  bool listed_by_side = false;
};

// kReverseSequence: (input, lengths [batch]) -> output, where the first
// lengths[b] steps of sequence b are reversed. Neither axis is negative.
struct ReverseSequenceAttributes {
  int sequence_axis = 0;
  int batch_axis = 0;
};

// kSpaceToDepth: (input [batch, height, width, channels]) -> output, whose
// channels run over (row in block, column in block, input channel).
// kDepthToSpace: (input) -> output. The inverse.
struct BlockAttributes {
  int block_size = 0;
  // Both tensors are [batch, channels, height, width].
  bool channels_first = false;
  // Channels run over (input channel, row in block, column in block).
  bool block_is_innermost = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_MOVEMENT_H_
