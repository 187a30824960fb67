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
  // alpha * x below 0.
  kLeakyRelu,
  // alpha * (e^x - 1) below 0.
  kElu,
  // beta times kElu.
  kSelu,
  // alpha * (e^(x / alpha) - 1) below 0.
  kCelu,
  // x above alpha, otherwise 0.
  kThresholdedRelu,
  // x + beta below -alpha, x - beta above alpha, otherwise 0.
  kShrink,
  kGelu,
  // GELU approximated with tanh.
  kGeluTanh,
  // alpha * x + beta, held to [0, 1].
  kHardSigmoid,
  kHardSwish,
  // x * logistic(alpha * x).
  kSwish,
  kMish,
  kSoftplus,
  kSoftsign,
  kLogistic,
  kTanh,
  kAbs,
  kNeg,
  kReciprocal,
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kErf,
  kSqrt,
  kRsqrt,
  kSquare,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kAsinh,
  kAcosh,
  kAtanh,
  kCeil,
  kFloor,
  // Halves go to the even neighbour.
  kRound,
  kSign,
  kLogicalNot,
  kBitwiseNot,
  // The predicates come last.
  kIsNan,
  kIsInf,
};

constexpr bool IsPredicate(UnaryFunction function) {
  return function >= UnaryFunction::kIsNan;
}

// kUnary: (input) -> output of the same shape, and of the same type except that
// a predicate gives bool. A real function of plain integers rounds toward 0.
struct UnaryAttributes {
  UnaryFunction function = UnaryFunction::kRelu;
  float alpha = 1;
  float beta = 0;
  // The infinities that kIsInf holds for.
  bool detects_positive = true;
  bool detects_negative = true;
};

enum class BinaryFunction : uint8_t {
  kAdd,
  kSub,
  kMul,
  // Of plain integers, rounds toward 0.
  kDiv,
  kPow,
  // These two give b if an operand is NaN.
  kMaximum,
  kMinimum,
  // These two take only floats, and give NaN if an operand is.
  kMaximumOrNan,
  kMinimumOrNan,
  kSquaredDifference,
  kFloorDiv,
  // Has the sign of the divisor.
  kFloorMod,
  // kFloorMod of floats, where a zero has the sign of the divisor too.
  kSignedFloorMod,
  // Has the sign of the dividend.
  kTruncatedMod,
  kAtan2,
  // a where a >= 0, otherwise a * b.
  kPrelu,
  // gate(a) * b.
  kGatedMul,
  kBitwiseAnd,
  kBitwiseOr,
  kBitwiseXor,
  // An amount outside [0, bits) shifts all bits out.
  kShiftLeft,
  // The amount is held to [0, bits).
  kShiftRight,
  // An amount outside [0, bits) leaves only the sign.
  kShiftRightOrFill,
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
// bool, an int16 kMul may give 8 bits, an int16 kPrelu may have int8 slopes,
// and an exponent may have any type that a schema allows.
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
  // An integer to a negative power rounds toward 0. Otherwise it is refused.
  bool negative_exponents = false;
  // The slopes of kPrelu may make the output larger than `a`.
  bool slopes_may_widen = false;
  // Only of kGatedMul.
  UnaryAttributes gate;
};

// kSum: (input, ...) -> output, all of one type. Combines from the left.
struct SumAttributes {
  // kAdd, or a maximum or minimum.
  BinaryFunction function = BinaryFunction::kAdd;
  // Divides the result by the number of inputs, which are then floats.
  bool averages = false;
  // Otherwise the inputs have one shape.
  bool broadcasts = false;
};

// kClip: (input, low?, high?) -> min(max(input, low), high), which keeps a NaN
// of the input and ignores one of a bound. A bound is one element of the
// input's type; an absent one is the extreme finite value. No attributes.

// kSelect: (condition, if true, if false) -> output.
struct SelectAttributes {
  // Otherwise the two values have one shape, and the condition has that shape,
  // is a scalar, or is a vector that chooses along the first axis.
  bool broadcasts = true;
};

// kByteMap: (input, table) -> for each 8-bit element, the entry that its bits
// number. The table has 256 elements of the output's 8-bit type. Only
// transforms make it. No attributes.

// kBucketize: (input) -> for each element, how many boundaries are not above
// it, as int32.
struct BucketizeAttributes {
  std::vector<float> boundaries;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_ELEMENTWISE_H_
