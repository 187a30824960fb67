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
     "Input and output are both float32, int8 or uint8, with at least one "
     "axis. An 8-bit output has scale 1/16 and its type's highest zero point.",
     "The quantized kernel covers the range from -16 to 0 in those fixed "
     "steps, and LiteRT refuses any others.",
     "Give the output the input's type, and if that has 8 bits, scale 1/16 "
     "with zero point 127 for int8 or 255 for uint8."},
    {Rule::kLrn, Severity::kError,
     "Local response normalization takes a float32 input [N,H,W,C], a radius "
     "of at least 0, and a finite bias, alpha and beta.",
     "LiteRT has no kernel for other types or ranks, and other parameters "
     "leave no meaningful result.",
     "Keep the layer in float32 with four axes, and check its options."},
    {Rule::kL2Norm, Severity::kError,
     "Input and output are both float32, int8 or uint8, with at least one "
     "axis and no fused activation. An 8-bit output has scale 1/128 and its "
     "type's middle zero point.",
     "The quantized kernel covers the range from -1 to 1 in those fixed steps, "
     "and LiteRT refuses any others.",
     "Apply any activation as an operator of its own, and give an 8-bit output "
     "scale 1/128 with zero point 0 for int8 or 128 for uint8."},
};

}  // namespace

std::span<const RuleInfo> NormalizationRules() { return kRules; }

}  // namespace assay
