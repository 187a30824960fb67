#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kWindow, Severity::kError,
     "The strides, dilations and window extents of a convolution or a pool are "
     "at least 1, and without padding the window fits into the input. A window "
     "that is only a little too large gives an empty output, and a warning.",
     "The output's extents are found by dividing by the stride, so a runtime "
     "divides by 0 or asks for a negative amount of memory.",
     "Set each stride, dilation and window extent to 1 or more. For a window "
     "that does not fit, give a larger input or use SAME padding."},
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
     "A bias has one element for each output channel and zero point 0. It is "
     "float32 with float input, int32 with 8-bit input, and int32 or int64 "
     "with int16 input, as the operator's options say; DEPTHWISE_CONV_2D takes "
     "only int64 there.",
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
     "its output has the input's type. C is a multiple of I, and the C/I "
     "groups share the O output channels evenly.",
     "Otherwise some channels belong to no group, and the kernel reads past "
     "the filter or the input.",
     "Make the filter's last extent match the input's channels, and check that "
     "both have their channels last."},
    {Rule::kDepthwise, Severity::kError,
     "DEPTHWISE_CONV_2D takes an input [N,H,W,C], a filter [1,KH,KW,O] and an "
     "optional bias, and its output has the input's type. O is a multiple of "
     "C.",
     "Each input channel feeds O/C output channels, which must be a whole "
     "number.",
     "Make the filter's first extent 1, and its last the input's channels "
     "times the depth multiplier."},
    {Rule::kConv3d, Severity::kError,
     "CONV_3D takes a float32 input [N,D,H,W,C], a filter [KD,KH,KW,C,O] and "
     "an optional bias.",
     "LiteRT has no other form of the operator, and refuses the model.",
     "Keep the layer in float32, and make the filter's fourth extent match the "
     "input's channels."},
    {Rule::kTransposeConv, Severity::kError,
     "A transposed convolution takes an int32 output shape, a filter "
     "[O,KH,KW,C] or [KD,KH,KW,O,C], an input with C channels and an optional "
     "bias. The output shape has the input's batch and O channels, and "
     "convolving it gives the input's extents.",
     "Kernels trust the output shape, and disagree or write out of bounds when "
     "it does not go with the input.",
     "For each spatial axis, ask for input * stride with SAME padding, or "
     "(input - 1) * stride + window with VALID."},
    {Rule::kFullyConnected, Severity::kError,
     "The weights are a matrix [units, depth], and the input's elements make "
     "whole rows of that depth. With keep_num_dims, the depth is the input's "
     "last extent. Shuffled weights are uint8 in tiles of [4,16], and give "
     "int16.",
     "The kernel would drop the elements that are left over, or mix up the "
     "rows.",
     "Make the weights' second extent match the number of features that the "
     "layer before gives."},
    {Rule::kBatchMatmul, Severity::kError,
     "Both operands have 2 to 5 axes. After any transposition, the first has "
     "as many columns as the second has rows, and the axes before the last two "
     "broadcast.",
     "The product is not defined for other shapes.",
     "Check adj_x and adj_y, and reshape the operands so that their inner "
     "extents agree."},
    {Rule::kPool2d, Severity::kError,
     "A 2-D pool takes an input [N,H,W,C] of float32, int8, uint8 or int16, "
     "and its output has the same type. L2_POOL_2D takes only float32.",
     "LiteRT has no kernel for anything else, and refuses the model.",
     "Reshape the input to four axes with the channels last, and give input "
     "and output one type."},
    {Rule::kPool3d, Severity::kError,
     "AveragePool3D and MaxPool3D take an input [N,D,H,W,C] of float32, int8 "
     "or int16. Their options give data_format NDHWC, padding SAME or VALID, "
     "and ksize and strides as five integers whose first and last are 1.",
     "LiteRT's kernels abort the process on other options.",
     "Pool over depth, height and width only, with the channels last."},
};

}  // namespace

std::span<const RuleInfo> LayerRules() { return kRules; }

}  // namespace assay
