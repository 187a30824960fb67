#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kSoftmax, Severity::kError,
     "The input has at least one axis, and beta is finite and above 0; for "
     "float input a beta of 0 or less is a warning. An 8-bit output has scale "
     "1/256 and its type's lowest zero point. From int16 input, the output has "
     "scale 1/32768 and zero point 0.",
     "The quantized kernels write probabilities in those fixed steps, whatever "
     "the output tensor says.",
     "Use beta 1 for a plain softmax, and the fixed scale and zero point for a "
     "quantized output."},
    {Rule::kLogSoftmax, Severity::kError,
     "Input and output have one type and at least one axis. In TFLite that "
     "type is float32, int8 or uint8, and an 8-bit output has scale 1/16 and "
     "its type's highest zero point.",
     "The quantized kernel covers the range from -16 to 0 in those fixed "
     "steps, and LiteRT refuses any others.",
     "Give the output the input's type, and if that has 8 bits, scale 1/16 "
     "with zero point 127 for int8 or 255 for uint8."},
    {Rule::kLrn, Severity::kError,
     "Local response normalization has a finite bias, alpha and beta. In "
     "TFLite it takes a float32 input [N,H,W,C] and a radius of at least 0; in "
     "ONNX, an input [N,C,...] and a size of at least 1.",
     "Runtimes have no kernel for other types or ranks, and other parameters "
     "leave no meaningful result.",
     "Keep the layer in floating point with an axis of channels, and check its "
     "parameters."},
    {Rule::kL2Norm, Severity::kError,
     "The input has at least one axis, and ONNX's p is 1 or 2. In TFLite, "
     "input and output are both float32, int8 or uint8, with no fused "
     "activation, and an 8-bit output has scale 1/128 and its type's middle "
     "zero point.",
     "No other norm is defined. The quantized kernel covers the range from -1 "
     "to 1 in those fixed steps, and LiteRT refuses any others.",
     "Use the 1-norm or the 2-norm, apply any activation as an operator of its "
     "own, and give an 8-bit output scale 1/128 with zero point 0 for int8 or "
     "128 for uint8."},
    {Rule::kBatchNorm, Severity::kError,
     "The input is [N,C,...], and scale, bias, mean and variance are each [C], "
     "or shaped as one sample if spatial is 0. Epsilon is finite and at least "
     "0, and with it a constant variance is above 0. The running mean and "
     "variance are outputs in training, and only then.",
     "The runtime refuses the layer, or takes the root of a negative number "
     "and yields NaN.",
     "Export the model in evaluation mode, with the statistics of the layer "
     "that has this many channels."},
    {Rule::kInstanceNorm, Severity::kError,
     "Instance normalization takes an input [N,C,...] with at least three "
     "axes, and a scale and a bias [C]. Group normalization takes two axes or "
     "more and a number of groups that divides C; before opset 21 its scale "
     "and bias are [groups], and another shape that flattens or broadcasts to "
     "the right one is a warning. Epsilon is finite and at least 0.",
     "The runtime refuses the layer, or yields NaN.",
     "Give scale and bias one element for each channel, and choose a number of "
     "groups that divides the channels."},
    {Rule::kLayerNorm, Severity::kError,
     "The input of a layer or RMS normalization has at least one axis, and "
     "scale and bias broadcast to it. There and in mean-variance "
     "normalization, epsilon is finite and at least 0.",
     "The runtime refuses the layer, or yields NaN.",
     "Give scale and bias the shape of the normalized axes, and use a small "
     "positive epsilon."},
    {Rule::kAttention, Severity::kError,
     "Query, key and value are all [batch,heads,length,size], or all "
     "[batch,length,heads*size] with stated numbers of heads. They share a "
     "batch size; key and value share heads and length; query and key share a "
     "head size; and the key's heads divide the query's. Past keys and values "
     "come together and fit the new ones. The mask broadcasts to [batch,query "
     "heads,queries,keys], but from opset 24 may end before the last key. No "
     "count of keys exceeds their number, and the scale is finite and above 0.",
     "The runtime refuses the layer, or reads outside its keys or its mask.",
     "State q_num_heads and kv_num_heads for inputs of rank 3, and size the "
     "mask for the past keys and the new ones together."},
    {Rule::kRotaryEmbedding, Severity::kError,
     "The input is [batch,heads,length,size], or [batch,length,heads*size] "
     "with a stated number of heads. An even number of a head's elements turn, "
     "in pairs. Cosines and sines are both [batch,length,pairs], or tables "
     "[positions,pairs] with position ids [batch,length] that lie within them.",
     "The runtime refuses the layer, or reads outside its tables.",
     "Give the tables half as many columns as elements turn, and a row for "
     "each position that can occur."},
    {Rule::kLoss, Severity::kError,
     "The input is [N,C,...], the labels have its shape without C, and any "
     "weights are [C]. Each label is from 0 to C-1, or is ignore_index.",
     "The runtime refuses the operator, or takes the loss of another class.",
     "Put the classes on the second axis, and mark padding in the labels with "
     "ignore_index."},
};

}  // namespace

std::span<const RuleInfo> NormalizationRules() { return kRules; }

}  // namespace assay
