#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kCast, Severity::kError,
     "CAST converts between bool, integers, floats and complex64, and to a "
     "packed type only from float32. BITCAST takes types of whole bytes, and "
     "to widen one needs a last axis that makes up one element.",
     "The runtime refuses the operator.",
     "Go through a type that the message lists, or reshape the input."},
    {Rule::kQuantize, Severity::kError,
     "QUANTIZE turns float32 into a quantized type, or rescales between a pair "
     "of quantized types that the runtime has.",
     "The runtime has no kernel for the pair.",
     "Change the output's type, or go through int8 or float32."},
    {Rule::kDequantize, Severity::kError,
     "DEQUANTIZE turns quantized or float16 data into float32.",
     "The runtime has no kernel for other types.",
     "Declare the result as float32, and use CAST for plain integers."},
    {Rule::kFakeQuant, Severity::kError,
     "FAKE_QUANT takes and gives float32, with a finite min below its max, 1 "
     "to 16 bits and no narrow range.",
     "The runtime refuses a narrow range, and otherwise computes NaN or wrong "
     "levels.",
     "Mend the range, or let the converter fold the operator into real "
     "quantization."},
};

}  // namespace

std::span<const RuleInfo> ConversionRules() { return kRules; }

}  // namespace assay
