#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_ELEMENTWISE_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_ELEMENTWISE_H_

#include <cstdint>
#include <vector>

#include "validator/ir/attributes/activation.h"

namespace assay {

enum class UnaryFunction : uint8_t {
  kRelu,
  kRelu6,
  kReluN1To1,
  kRelu0To1,
  kLeakyRelu,
  kElu,
  kGelu,
  // GELU approximated with tanh.
  kGeluTanh,
  kHardSwish,
  kLogistic,
  kTanh,
  kAbs,
  kNeg,
  kExp,
  kLog,
  kSqrt,
  kRsqrt,
  kSquare,
  kSin,
  kCos,
  kCeil,
  kFloor,
  // Halves go to the even neighbour.
  kRound,
  kSign,
  kLogicalNot,
};

// kUnary: (input) -> output of the same type and shape.
struct UnaryAttributes {
  UnaryFunction function = UnaryFunction::kRelu;
  // The slope of kLeakyRelu below 0.
  float alpha = 0;
};

enum class BinaryFunction : uint8_t {
  kAdd,
  kSub,
  kMul,
  // Of plain integers, rounds toward 0.
  kDiv,
  kPow,
  kMaximum,
  kMinimum,
  kSquaredDifference,
  kFloorDiv,
  // Has the sign of the divisor.
  kFloorMod,
  kAtan2,
  // a where a >= 0, otherwise a * b.
  kPrelu,
  kBitwiseAnd,
  kBitwiseXor,
  kShiftLeft,
  kShiftRight,
  kLogicalAnd,
  kLogicalOr,
  // The comparisons come last.
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
};

constexpr bool IsComparison(BinaryFunction function) {
  return function >= BinaryFunction::kEqual;
}

// kBinary: (a, b) -> output. All have one type, except that a comparison gives
// bool, an int16 kMul may give 8 bits, and an int16 kPrelu may have int8
// slopes.
struct BinaryAttributes {
  BinaryFunction function = BinaryFunction::kAdd;
  // Only of kAdd, kSub, kMul and kDiv.
  Activation activation = Activation::kNone;
  // Otherwise the inputs have one shape.
  bool broadcasts = true;
  // 8- and 16-bit operands are integers that wrap, whatever their scales.
  bool plain_integers = false;
  // An int16 kAdd or kSub whose scales are all powers of two shifts an operand
  // instead of rescaling both.
  bool shifts_int16 = false;
};

// kSum: (input, input, ...) -> output, all of one type and shape. No
// attributes.

// kSelect: (condition, if true, if false) -> output.
struct SelectAttributes {
  // Otherwise the two values have one shape, and the condition has that shape,
  // is a scalar, or is a vector that chooses along the first axis.
  bool broadcasts = true;
};

// kBucketize: (input) -> for each element, how many boundaries are not above
// it, as int32.
struct BucketizeAttributes {
  std::vector<float> boundaries;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_ELEMENTWISE_H_
