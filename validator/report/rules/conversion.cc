#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kCast, Severity::kError,
     "TFLite's CAST converts between bool, integers, floats and complex64, and "
     "to a packed type only from float32. Its BITCAST takes types of whole "
     "bytes, and to widen one needs a last axis that makes up one element. "
     "ONNX's BitCast keeps the width, and a string that Cast reads is a "
     "number.",
     "The runtime refuses the operator.",
     "Go through a type that the message lists, or mend the input."},
    {Rule::kQuantize, Severity::kError,
     "QUANTIZE turns float32 into a quantized type, or rescales between a pair "
     "of quantized types that the runtime has. QuantizeLinear divides in a "
     "floating-point precision, and gives the type of its zero point.",
     "The runtime has no kernel for the types.",
     "Change the output's type, or go through int8 or float32."},
    {Rule::kDequantize, Severity::kError,
     "DEQUANTIZE turns quantized or float16 data into float32, and "
     "DequantizeLinear gives the floating-point type of its scale or of "
     "output_dtype.",
     "The runtime has no kernel for other types.",
     "Declare the result as float32, and use a cast for plain integers."},
    {Rule::kFakeQuant, Severity::kError,
     "FAKE_QUANT takes and gives float32, with a finite min below its max, 1 "
     "to 16 bits and no narrow range.",
     "The runtime refuses a narrow range, and otherwise computes NaN or wrong "
     "levels.",
     "Mend the range, or let the converter fold the operator into real "
     "quantization."},
    {Rule::kEinsum, Severity::kError,
     "The equation has a term for each input, with a letter for each axis or "
     "one \"...\" for several. A label has one extent, or 1 in an input that "
     "broadcasts. The output's labels are distinct and come from the inputs.",
     "The runtime refuses the operator, or reads past the end of an input.",
     "Mend the equation, or give the inputs the shapes that it describes."},
    {Rule::kDeterminant, Severity::kError,
     "The input has rank 2 or more, and its last two extents are equal.",
     "Only a square matrix has a determinant.",
     "Reshape or transpose the input so that the matrices come last."},
};

}  // namespace

std::span<const RuleInfo> ConversionRules() { return kRules; }

}  // namespace assay
