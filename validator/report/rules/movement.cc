#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kAxis, Severity::kError,
     "An axis of a tensor of rank r is in [-r, r). Where an operator adds an "
     "axis, r is the rank of its result.",
     "The kernel would index past the tensor's list of extents.",
     "Set the axis to one that the tensor has, counting from 0, or from -1 for "
     "the last."},
    {Rule::kSameQuant, Severity::kError,
     "An operator that copies or compares stored values has one scale and zero "
     "point on its inputs and its output. A scale that is merely absent on one "
     "side is a warning, unless runtimes refuse that too.",
     "Nothing rescales the values, so each would stand for another number "
     "afterwards.",
     "Give the output the quantization of the input, and add a QUANTIZE "
     "operator if the values must be rescaled."},
    {Rule::kConcat, Severity::kError,
     "The parts have one type and one rank, and equal extents on every axis "
     "but the one that they are joined on. There is no fused activation.",
     "Parts of other shapes do not line up, and the kernel would read past the "
     "smaller one.",
     "Check the axis, and reshape, pad or cast the parts so that they agree."},
    {Rule::kSplit, Severity::kError,
     "The parts cover the axis exactly: SPLIT divides it evenly, the sizes of "
     "SPLIT_V add up to it with at most one -1, and UNPACK has one output for "
     "each index. The options state the number of outputs.",
     "Elements would be lost, or read from past the end of the input.",
     "Make the number of parts, or their sizes, agree with the extent of the "
     "axis."},
    {Rule::kStack, Severity::kError,
     "The parts of PACK have one type and one shape, and the options state how "
     "many there are.",
     "The result has one extent for each axis, so parts of other shapes have "
     "no place in it.",
     "Reshape or cast the parts so that they agree, and correct the count in "
     "the options."},
    {Rule::kReshape, Severity::kError,
     "RESHAPE, SQUEEZE and EXPAND_DIMS keep the type and the number of "
     "elements. A new shape has at most one -1 and no other negative extent, "
     "and only an extent of 1 is squeezed.",
     "These operators only relabel memory, so a shape of another size would "
     "reach outside it.",
     "Correct the new shape. If the model should take any batch size, write -1 "
     "for that extent."},
    {Rule::kTranspose, Severity::kError,
     "The permutation names each axis of the input exactly once.",
     "With an axis missing or repeated, the kernel reads outside the input.",
     "Give one entry for each axis: entry i is the input's axis that becomes "
     "the output's axis i."},
    {Rule::kSlice, Severity::kError,
     "There is one begin and one size for each axis, and the slice lies inside "
     "the input. A size of -1 reaches the end.",
     "The kernel would read outside the input.",
     "Lower the begin or the size, or use -1 for the rest of the axis."},
    {Rule::kStridedSlice, Severity::kError,
     "Begins, ends and strides are int32 vectors of one length, which index no "
     "more axes than the input has. No stride is 0, at most one entry is an "
     "ellipsis, and an index that drops its axis, or a length given as an "
     "offset, lies inside that axis.",
     "A stride of 0 never ends, and an index outside the axis leaves the "
     "output unwritten.",
     "Correct the entry that the message names, and check that the masks' bits "
     "match the entries."},
    {Rule::kUpdateSlice, Severity::kError,
     "The update has the input's type and rank and is nowhere larger, and "
     "there is one begin for each axis.",
     "The kernel would write outside the output.",
     "Slice or reshape the update so that it fits into the input."},
    {Rule::kPad, Severity::kError,
     "Paddings are a [rank, 2] matrix with no negative amount, and a fill "
     "value is one element of the input's type. Mirroring adds at most the "
     "axis's extent, or one less when it reflects.",
     "The kernel would read or write outside its tensors.",
     "Give the amounts before and after each axis. To crop, use SLICE."},
    {Rule::kDilate, Severity::kError,
     "There is one int32 dilation of at least 1 for each axis, and one fill "
     "value of the input's type.",
     "A smaller dilation would put several elements in one place.",
     "Use a dilation of 1 for an axis that stays as it is."},
    {Rule::kGather, Severity::kError,
     "Indices are integers in [0, extent) of the gathered axis. Batch axes "
     "come before that axis, and have the same extents in the data and in the "
     "indices.",
     "An index out of range reads memory outside the data.",
     "Correct the indices. TFLite does not count a negative index from the "
     "end, so add the extent to it."},
    {Rule::kGatherNd, Severity::kError,
     "Each row of the indices has at most as many entries as the data has "
     "axes, and each entry is in [0, extent) of its axis.",
     "An index out of range reads memory outside the data.",
     "Correct the indices, whose last axis runs over the leading axes of the "
     "data."},
    {Rule::kScatterNd, Severity::kError,
     "Indices and shape are int32, each index lies inside the shape, and the "
     "updates hold one slice of the output for each row of indices.",
     "The kernel would write outside the output, or read outside the updates.",
     "Give the updates the shape of the indices without their last axis, "
     "followed by the output's axes that are not indexed."},
    {Rule::kSparseToDense, Severity::kError,
     "Each position has one index for each of the output's axes, of which "
     "there are at most 4, and lies inside them. There is one value for each "
     "position, or a scalar for all, and one default of the same type.",
     "The kernel would write outside the output.",
     "Make the indices [count, rank] and the values [count], and enlarge the "
     "shape to hold every position."},
    {Rule::kTopK, Severity::kError,
     "The input has at least one axis, k is one integer from 0 to the last "
     "extent, and the type of the second output can hold every index.",
     "There are not that many elements to return.",
     "Lower k, or transpose the input so that the axis to search is its last."},
    {Rule::kWhere, Severity::kError,
     "WHERE takes one tensor of bools or numbers with at least one axis, and "
     "gives int64 positions.",
     "Runtimes have no kernel for anything else.",
     "Declare the output as int64. To choose between two tensors by a "
     "condition, use SELECT_V2."},
    {Rule::kUnique, Severity::kError,
     "The input is a vector of numbers, and the second output is int32 or "
     "int64, as the options state.",
     "The kernel would write indices of another width than the output has room "
     "for.",
     "Flatten the input, and give the options and the second output one index "
     "type."},
    {Rule::kReverse, Severity::kError,
     "REVERSE_V2 lists one or more distinct, adjacent axes as an int32 vector. "
     "REVERSE_SEQUENCE has two different axes, and one length for each batch "
     "entry that is within the sequence axis.",
     "Runtimes refuse axes with a gap between them, and a longer sequence "
     "reads outside the input.",
     "Reverse axes that are not adjacent with one operator each, and keep "
     "lengths within the sequence axis."},
    {Rule::kTile, Severity::kError,
     "There is one multiple for each axis, and none is negative.",
     "The output would have no shape.",
     "Use a multiple of 1 for an axis that is not repeated."},
    {Rule::kBroadcastTo, Severity::kError,
     "The target shape is a vector with at least the input's rank and no "
     "negative extent. Counted from the last axis, each extent of the input is "
     "1 or the target's.",
     "Only an extent of 1 can be repeated to another size.",
     "Correct the target shape, or use TILE to repeat a longer axis."},
    {Rule::kSpaceBatch, Severity::kError,
     "The input has rank 3 or 4, with one block size above 0 and two amounts "
     "that are not negative for each spatial axis. Blocks divide the padded "
     "extents; in the inverse, their product divides the batch and the crops "
     "fit.",
     "Blocks that do not tile the tensor lose elements or read outside it.",
     "Adjust the paddings until each padded extent is a multiple of its block, "
     "and crop the same amounts afterwards."},
    {Rule::kSpaceDepth, Severity::kError,
     "The input has rank 4 and the block size is above 0. It divides the "
     "height and the width; in the inverse, its square divides the depth.",
     "Blocks that do not tile the tensor lose elements or read outside it.",
     "Pad the input to a multiple of the block size, or correct that size."},
    {Rule::kMatrixDiag, Severity::kError,
     "MATRIX_DIAG takes at least one axis. MATRIX_SET_DIAG takes matrices "
     "[..., m, n] and diagonals [..., min(m, n)] of one type.",
     "The kernel would read outside the diagonals.",
     "Give one diagonal for each matrix, as long as the matrix's shorter "
     "side."},
    {Rule::kFill, Severity::kError,
     "FILL takes a vector of extents, none negative, and a scalar. The output "
     "has the type of that scalar, or for ZEROS_LIKE that of the input.",
     "The output would have no shape, or elements of another width.",
     "Give the extents as an int32 or int64 vector, and the value as a tensor "
     "with no axes."},
    {Rule::kRange, Severity::kError,
     "Start, limit and step are scalars of one type, and the step is not 0 and "
     "leads from the start towards the limit.",
     "Such a range never reaches its limit.",
     "Give the step the sign of the limit minus the start."},
    {Rule::kOneHot, Severity::kError,
     "Indices are int32 or int64, the depth is one integer that is not "
     "negative, and the on and off values are one element each of the output's "
     "type.",
     "The output would have no shape, or elements of another width.",
     "Correct the depth, and cast the on and off values to the type of the "
     "output."},
    {Rule::kShape, Severity::kError,
     "SHAPE gives int32 or int64, as its options state, and RANK gives int32. "
     "BROADCAST_ARGS takes two vectors of one of those types and gives the "
     "same.",
     "Runtimes have no kernel for another type.",
     "Declare the output as int32, and state that type in the options of "
     "SHAPE."},
};

}  // namespace

std::span<const RuleInfo> MovementRules() { return kRules; }

}  // namespace assay
