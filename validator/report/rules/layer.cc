#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kWindow, Severity::kError,
     "The strides, dilations and window extents of a convolution or a pool are "
     "at least 1, with one of each for each spatial axis, and the window fits "
     "into the padded input. A pool's padding is narrower than its window, and "
     "an ONNX convolution sets auto_pad or pads but not both. It is a warning "
     "if padding is negative, or if the window of a pool or of a TFLite "
     "convolution is only a little too large.",
     "The output's extents are found by dividing by the stride, so a runtime "
     "divides by 0 or asks for a negative amount of memory.",
     "Set each stride, dilation and window extent to 1 or more, and give two "
     "pads for each spatial axis. For a window that does not fit, give a "
     "larger input or more padding."},
    {Rule::kWeights, Severity::kError,
     "The weights' type goes with the input's: float32 with float32, or with "
     "narrow integers in a hybrid layer; uint8 with uint8; int8 or narrower "
     "with int8 and int16. Integer weights have one scale, or one for each "
     "output channel unless the input is uint8.",
     "No kernel exists for other pairs, and one that is picked by the input's "
     "type alone misreads the weights.",
     "Quantize the input and the weights under one scheme, with per-channel "
     "scales on the axis of the output channels."},
    {Rule::kBias, Severity::kError,
     "A bias has one element for each output channel; that of Gemm broadcasts "
     "to the output. In TFLite it has zero point 0, and is float32 with float "
     "input, int32 with 8-bit input, and int32 or int64 with int16 input, as "
     "the operator's options say; DEPTHWISE_CONV_2D takes only int64 there.",
     "The kernel reads one element of that type for each channel, past the end "
     "of a smaller bias.",
     "Give the bias one element for each output channel, of the type that goes "
     "with the input."},
    {Rule::kBiasScale, Severity::kError,
     "The scale of a quantized bias is the input's scale times the weights'. "
     "With one scale, it is an error to be off by more than 0.02 of the "
     "output's scale. Any other drift above 0.1% is a warning, unless the bias "
     "is all zeros.",
     "The kernel adds the stored bias to the integer sums and never looks at "
     "its scale, so the layer adds another bias than the file describes.",
     "Quantize the bias again, with the product of the input's and the "
     "weights' scales."},
    {Rule::kConv2d, Severity::kError,
     "CONV_2D takes an input [N,H,W,C], a filter [O,KH,KW,I] and a bias, and "
     "its output has the input's type. ONNX's convolutions take an input "
     "[N,C,...] and a filter [O,I,...] of the same rank, which agrees with "
     "kernel_shape. C is I times the number of groups, and the groups share "
     "the O output channels evenly. DeformConv's offsets and mask go with the "
     "output's shape.",
     "Otherwise some channels belong to no group, and the kernel reads past "
     "the filter or the input.",
     "Make the filter's input channels times the groups match the input's "
     "channels, and check that both have their channels where the format puts "
     "them: last in TFLite, second in ONNX."},
    {Rule::kDepthwise, Severity::kError,
     "DEPTHWISE_CONV_2D takes an input [N,H,W,C], a filter [1,KH,KW,O] and an "
     "optional bias, and its output has the input's type. A grouped Conv with "
     "a filter [O,1,...] has C groups. O is a multiple of C.",
     "Each input channel feeds O/C output channels, which must be a whole "
     "number.",
     "Make O the input's channels times the depth multiplier. In TFLite the "
     "filter's first extent is 1; in ONNX set group to the input's channels."},
    {Rule::kConv3d, Severity::kError,
     "CONV_3D takes a float32 input [N,D,H,W,C], a filter [KD,KH,KW,C,O] and "
     "an optional bias. A Conv over three axes takes an input [N,C,D,H,W] and "
     "a filter [O,C/group,KD,KH,KW], and its groups share O evenly.",
     "Runtimes have no other form of the operator, and refuse the model.",
     "Make the filter's input channels match the input's. In TFLite, keep the "
     "layer in float32."},
    {Rule::kTransposeConv, Severity::kError,
     "In TFLite, a transposed convolution takes an int32 output shape, a "
     "filter [O,KH,KW,C] or [KD,KH,KW,O,C], an input with C channels and an "
     "optional bias. The output shape has the input's batch and O channels, "
     "and convolving it gives the input's extents. ConvTranspose takes a "
     "filter [C,O/group,...] whose groups share C evenly, an output_padding "
     "below the stride or the dilation, and an output_shape that is positive "
     "and less than a stride beyond what the filter reaches.",
     "Kernels trust these shapes, and disagree or write out of bounds when "
     "they do not go with the input.",
     "Match the filter to the input's channels. For each spatial axis, ask for "
     "input * stride with SAME padding, or (input - 1) * stride + window with "
     "VALID."},
    {Rule::kFullyConnected, Severity::kError,
     "FULLY_CONNECTED's weights are a matrix [units, depth], and the input's "
     "elements make whole rows of that depth. With keep_num_dims, the depth is "
     "the input's last extent. Shuffled weights are uint8 in tiles of [4,16], "
     "and give int16. Gemm takes two matrices whose inner extents agree after "
     "transA and transB; from opset 29 the first may have any rank from 1 on.",
     "The kernel would drop the elements that are left over, or mix up the "
     "rows.",
     "Make the weights' depth match the number of features that the layer "
     "before gives, and check any transposition."},
    {Rule::kBatchMatmul, Severity::kError,
     "Both operands have 2 to 5 axes in TFLite, and at least one in ONNX. "
     "After any transposition, the first has as many columns as the second has "
     "rows, and the axes before the last two broadcast.",
     "The product is not defined for other shapes.",
     "Transpose or reshape the operands so that their inner extents agree. In "
     "TFLite, check adj_x and adj_y."},
    {Rule::kCol2im, Severity::kError,
     "Col2Im takes columns [N, C * block size, L], and an image shape and a "
     "block shape with one extent for each spatial axis. L is the number of "
     "positions that the block takes in the padded image.",
     "With other columns, a kernel reads past its input or leaves part of the "
     "image out.",
     "Give the image shape, block shape, strides, dilations and pads that the "
     "columns were cut with."},
    {Rule::kPool2d, Severity::kError,
     "A 2-D pool of TFLite takes an input [N,H,W,C] of float32, int8, uint8 or "
     "int16, and its output has the same type; L2_POOL_2D takes only float32. "
     "A pool of ONNX takes an input [N,C,...] with one spatial axis for each "
     "number of kernel_shape, or any that are not empty if it is global, and "
     "its p is at least 1. MaxUnpool has an index in range for each element, "
     "and an output shape no smaller than its window reaches.",
     "Runtimes have no kernel for anything else, or write out of bounds.",
     "Reshape the input to the rank that the window needs, and give input and "
     "output one type. For MaxUnpool, use the indices and the window of the "
     "MaxPool that it undoes."},
    {Rule::kPool3d, Severity::kError,
     "AveragePool3D and MaxPool3D take an input [N,D,H,W,C] of float32, int8 "
     "or int16. Their options give data_format NDHWC, padding SAME or VALID, "
     "and ksize and strides as five integers whose first and last are 1. An "
     "ONNX pool over three axes takes an input [N,C,D,H,W], and otherwise "
     "follows op/pool2d.",
     "Runtimes refuse other inputs, and LiteRT's kernels abort the process on "
     "other options.",
     "Pool over depth, height and width only, of an input with five axes."},
};

}  // namespace

std::span<const RuleInfo> LayerRules() { return kRules; }

}  // namespace assay
