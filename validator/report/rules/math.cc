#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kBroadcast, Severity::kError,
     "Counted from the last axis, the extents of operands that broadcast are "
     "equal or 1.",
     "Otherwise no element of one operand pairs with some element of another.",
     "Reshape an operand so that the axes line up, with 1 where it repeats."},
    {Rule::kActivation, Severity::kError,
     "An activation takes a type that it is defined for, keeps that type and "
     "the shape, and has finite parameters. Celu's alpha is not 0, and the "
     "operands of SwiGLU and GeGLU have one shape. Each bound of Clip is one "
     "element, and min is at most max (a warning from opset 11). A quantized "
     "LOGISTIC gives scale "
     "1/256 and the lowest zero point, TANH 1/128 and the middle one, and both "
     "2^-15 and 0 in int16. Another 8-bit zero point, or scale of an 8-bit "
     "TANH, is a warning.",
     "The runtime refuses the operator, or cuts off part of its range.",
     "Mend the parameter that the message names, give the output the input's "
     "type and the function's own quantization, or convert the model again."},
    {Rule::kPrelu, Severity::kError,
     "The slopes of a parametric ReLU broadcast to the data's shape; in ONNX, "
     "slopes that enlarge it are a warning. TFLite's PRELU takes float32 or "
     "quantized data, and slopes of that type (or int8 for int16).",
     "The runtime refuses the operator.",
     "Give the slopes the data's type, and one value for each channel."},
    {Rule::kUnary, Severity::kError,
     "A function of one operand takes a type that it is defined for, and keeps "
     "the shape. It keeps the type too, except that IsNaN and IsInf give bool.",
     "The runtime has no kernel for the operator.",
     "Cast or dequantize the input to a type that the message lists."},
    {Rule::kFloor, Severity::kError,
     "Rounding down takes floating-point data, and keeps its type and shape.",
     "The runtime has no kernel for the operator.",
     "Dequantize the input, or remove the rounding of integers."},
    {Rule::kBinary, Severity::kError,
     "The operands of arithmetic and their result share a type that it is "
     "defined for (but for the exponent of ONNX's Pow), and one shape where it "
     "does not broadcast. No integer divisor is 0. Before opset 28, Mod of "
     "floats has fmod=1. In TFLite no integer exponent is negative, and the "
     "scale of a quantized sum is within reach of its inputs' scales.",
     "The runtime refuses the operator or aborts.",
     "Cast the operands to one type, and mend the constant, attribute or scale "
     "that the message names."},
    {Rule::kCompare, Severity::kError,
     "A comparison takes two operands of one type and gives bool. Quantized "
     "operands have scales below 1.",
     "The runtime refuses the operator or aborts.",
     "Cast the operands to one type, and declare the result as bool."},
    {Rule::kLogical, Severity::kError,
     "A logical operator takes two bool operands and gives bool.",
     "The runtime has no kernel for other types.",
     "Compare a number with 0, or cast it to bool, first."},
    {Rule::kSelect, Severity::kError,
     "The condition is bool, and the two values and the result share a type. "
     "In TFLite's SELECT the values have one shape, and the condition has that "
     "shape, "
     "is a scalar, or has one element for each row.",
     "The runtime refuses the operator.",
     "Match the types, and use SELECT_V2 for operands that must broadcast."},
    {Rule::kBucketize, Severity::kError,
     "BUCKETIZE has ascending boundaries, takes 32- or 64-bit numbers and "
     "gives int32.",
     "The runtime refuses the operator.",
     "Sort the boundaries, and declare the result as int32."},
    {Rule::kReduce, Severity::kError,
     "A reduction takes data of a type that it is defined for, and keeps that "
     "type. Its axes are int32 in TFLite, and an int64 vector in ONNX.",
     "The runtime refuses the operator.",
     "Store the axes as the format needs them, and give the result the data's "
     "type."},
    {Rule::kArgMinMax, Severity::kError,
     "The index of a maximum or minimum is taken along one axis that is not "
     "empty. It is int64 in ONNX, and in TFLite the int32 or int64 that the "
     "options name.",
     "The runtime refuses the operator.",
     "Name one axis that has elements, and declare the result with the type "
     "of the indices."},
    {Rule::kCumsum, Severity::kError,
     "A cumulative sum or product takes data of rank 1 or more, of a type that "
     "it is defined for, and one axis (int32 in TFLite). It keeps the type and "
     "the shape.",
     "The runtime refuses the operator.",
     "Give one axis as a scalar, and cast the data to a type that it takes."},
    {Rule::kSegment, Severity::kError,
     "Segment ids are int32, and the data's shape starts with theirs. Sorted "
     "ids start at 0 and rise by at most 1; unsorted ones are below the number "
     "of segments.",
     "The runtime refuses the operator.",
     "Give each row one id in range, and use UNSORTED_SEGMENT_SUM for ids with "
     "gaps or out of order."},
};

}  // namespace

std::span<const RuleInfo> MathRules() { return kRules; }

}  // namespace assay
