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
     "The parts cover the axis exactly. Given sizes add up to it, with at most"
     " one -1 in TFLite and none in ONNX. Otherwise the parts are equal, but "
     "for a smaller last one from opset 18 on, and UNPACK has one output for "
     "each index. A stated number of outputs is the real one.",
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
     "Reshaping, flattening and adding or removing axes keep the type and the "
     "number of elements. A new shape has at most one -1 and no other negative"
     " extent, no axis is added twice, and only an extent of 1 is squeezed. In"
     " ONNX a 0 copies an axis that the input has, unless allowzero is set, "
     "and -1 does not stand beside an extent of 0.",
     "These operators only relabel memory, so a shape of another size would "
     "reach outside it.",
     "Correct the new shape. If the model should take any batch size, write -1"
     " for that extent."},
    {Rule::kTranspose, Severity::kError,
     "The permutation names each axis of the input exactly once.",
     "With an axis missing or repeated, the kernel reads outside the input.",
     "Give one entry for each axis: entry i is the input's axis that becomes "
     "the output's axis i."},
    {Rule::kSlice, Severity::kError,
     "TFLite's SLICE has one begin and one size for each axis, and lies inside"
     " the input; a size of -1 reaches the end. ONNX's Slice has vectors of "
     "one length for starts, ends, axes and steps, and names no axis twice.",
     "The kernel would read outside the input or its operands.",
     "Give each operand one element for each sliced axis. In TFLite, lower the"
     " begin or the size, or use -1 for the rest of the axis."},
    {Rule::kStridedSlice, Severity::kError,
     "No stride or step is 0. In TFLite, begins, ends and strides are int32 "
     "vectors of one length, which index no more axes than the input has; at "
     "most one entry is an ellipsis; and an index that drops its axis, or a "
     "length given as an offset, lies inside that axis.",
     "A stride of 0 never ends, and an index outside the axis leaves the "
     "output unwritten.",
     "Correct the entry that the message names. In TFLite, check that the "
     "masks' bits match the entries."},
    {Rule::kUpdateSlice, Severity::kError,
     "The update has the input's type and rank and is nowhere larger. "
     "DYNAMIC_UPDATE_SLICE has one begin for each axis. In TensorScatter only "
     "the sequence axis, which is not the first, may be shorter, and each "
     "batch entry has one start, from which a linear update fits.",
     "The kernel would write outside the output.",
     "Slice or reshape the update so that it fits into the input."},
    {Rule::kPad, Severity::kError,
     "There are two amounts for each padded axis, no axis is listed twice, and"
     " a fill value is one element of the input's type. In TFLite no amount is"
     " negative, and mirroring adds at most the axis's extent, or one less "
     "when it reflects; in ONNX more is a warning. Cropping leaves no negative"
     " extent, and an element to repeat where the mode needs one. "
     "CenterCropPad has one extent for each of its axes.",
     "The kernel would read or write outside its tensors.",
     "Give the amounts before and after each axis: as a [rank, 2] matrix in "
     "TFLite, and in ONNX as a vector of all those before, then all those "
     "after."},
    {Rule::kDilate, Severity::kError,
     "There is one int32 dilation of at least 1 for each axis, and one fill "
     "value of the input's type.",
     "A smaller dilation would put several elements in one place.",
     "Use a dilation of 1 for an axis that stays as it is."},
    {Rule::kGather, Severity::kError,
     "Indices are integers in [0, extent) of the gathered axis, or in ONNX in "
     "[-extent, extent). Batch axes come before that axis, and have the same "
     "extents in the data and in the indices. The indices of GatherElements "
     "have the data's rank, and are no larger on its other axes.",
     "An index out of range reads memory outside the data.",
     "Correct the indices. TFLite does not count a negative index from the "
     "end, so there add the extent to it."},
    {Rule::kGatherNd, Severity::kError,
     "Each row of the indices has at most as many entries as the data has axes"
     " after its batch axes, which the indices share. Each entry is in [0, "
     "extent) of its axis, or in ONNX in [-extent, extent).",
     "An index out of range reads memory outside the data.",
     "Correct the indices, whose last axis runs over the leading axes of the "
     "data."},
    {Rule::kScatterNd, Severity::kError,
     "Each index lies inside the output, and the updates hold one slice of it "
     "for each row of indices. In TFLite, indices and shape are int32.",
     "The kernel would write outside the output, or read outside the updates.",
     "Give the updates the shape of the indices without their last axis, "
     "followed by the output's axes that are not indexed."},
    {Rule::kScatter, Severity::kError,
     "Indices and updates have one shape, of the data's rank, that is no "
     "larger than the data's off the axis. Each index is in [-extent, extent) "
     "of the axis, and only numbers are averaged.",
     "The kernel would write outside the output, or read outside the updates.",
     "Give one update for each index, and keep the indices within the axis."},
    {Rule::kSparseToDense, Severity::kError,
     "Each position has one index for each of the output's axes, of which "
     "there are at most 4, and lies inside them. There is one value for each "
     "position, or a scalar for all, and one default of the same type.",
     "The kernel would write outside the output.",
     "Make the indices [count, rank] and the values [count], and enlarge the "
     "shape to hold every position."},
    {Rule::kTopK, Severity::kError,
     "The input has at least one axis, k is one integer from 0 to the extent "
     "of the searched axis, and the type of the second output can hold every "
     "index.",
     "There are not that many elements to return.",
     "Lower k, or search another axis. TFLite always searches the last."},
    {Rule::kWhere, Severity::kError,
     "TFLite's WHERE takes one tensor of bools or numbers with at least one "
     "axis, and gives int64 positions. ONNX's Compress takes a tensor with at "
     "least one axis; a condition that is not a vector is a warning.",
     "Runtimes have no kernel for anything else.",
     "Declare positions as int64, and give a condition as a vector. To choose "
     "between two tensors by a condition, use SELECT_V2 or ONNX's Where."},
    {Rule::kUnique, Severity::kError,
     "The input is a vector of numbers, and the second output is int32 or "
     "int64, as the options state.",
     "The kernel would write indices of another width than the output has room "
     "for.",
     "Flatten the input, and give the options and the second output one index "
     "type."},
    {Rule::kReverse, Severity::kError,
     "REVERSE_V2 lists one or more distinct, adjacent axes as an int32 vector."
     " Reversing sequences takes two different axes, in ONNX the first two, "
     "and one length for each batch entry that is within the sequence axis.",
     "Runtimes refuse axes with a gap between them, and a longer sequence "
     "reads outside the input.",
     "Reverse axes that are not adjacent with one operator each, and keep "
     "lengths within the sequence axis."},
    {Rule::kTile, Severity::kError,
     "There is one multiple for each axis, and none is negative.",
     "The output would have no shape.",
     "Use a multiple of 1 for an axis that is not repeated."},
    {Rule::kBroadcastTo, Severity::kError,
     "The target shape has no negative extent. Counted from the last axis, "
     "each extent of the input is 1 or the target's. In TFLite the target is a"
     " vector with at least the input's rank; in ONNX it may have fewer axes, "
     "or a 1 where the input has more.",
     "Only an extent of 1 can be repeated to another size.",
     "Correct the target shape, or tile the input to repeat a longer axis."},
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
     "[..., m, n] and diagonals [..., min(m, n)] of one type. Trilu takes "
     "matrices and one k, and EyeLike one matrix.",
     "The kernel would read outside its operands.",
     "Give the operator matrices, and where it takes diagonals one for each, "
     "as long as the matrix's shorter side."},
    {Rule::kFill, Severity::kError,
     "Filling takes a vector of extents, none negative, and one value: a "
     "scalar in TFLite, and of shape [1] in ONNX. The output has the type of "
     "that value, or for ZEROS_LIKE that of the input.",
     "The output would have no shape, or elements of another width.",
     "Give the extents as an integer vector, and exactly one value."},
    {Rule::kRange, Severity::kError,
     "Start, limit and step are scalars of one type, none is NaN, and the step"
     " is not 0. In TFLite it also leads from the start towards the limit.",
     "Such a range never reaches its limit.",
     "Give the step the sign of the limit minus the start."},
    {Rule::kOneHot, Severity::kError,
     "The depth is one number that is not negative, and in ONNX at least 1. "
     "There is one on and one off value of the output's type, which ONNX takes"
     " as a vector of two. In TFLite, indices and depth are int32 or int64.",
     "The output would have no shape, or elements of another width.",
     "Correct the depth, and give one on and one off value of the output's "
     "type."},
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
