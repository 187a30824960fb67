#include <algorithm>
#include <cmath>
#include <complex>
#include <string_view>
#include <utility>

#include "backends/reference/elementwise.h"
#include "backends/reference/quantized_binary.h"
#include "backends/reference/quantized_math.h"
#include "backends/reference/real_functions.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/scaled_forms.h"

namespace assay::reference {
namespace {

using enum BinaryFunction;

// Calls `visit(i, a, b)` with each index of the output and those of the inputs
// that broadcast to it.
template <typename Visit>
void ForEachPair(const Operands& operands, const Visit& visit) {
  const Extents& dims = operands.output().dims;
  auto a = StridedWalk::Broadcasting(operands.input(0).dims, dims);
  auto b = StridedWalk::Broadcasting(operands.input(1).dims, dims);
  for (int64_t i = 0; i < a.count(); ++i) visit(i, a.Next(), b.Next());
}

template <typename Wide, typename Function>
void MapPairs(const Operands& operands, const Function& function) {
  ForEachPair(operands, [&](int64_t i, int64_t a, int64_t b) {
    Store(operands.output(), i,
          function(Load<Wide>(operands.input(0), a),
                   Load<Wide>(operands.input(1), b)));
  });
}

template <typename T>
bool Compare(BinaryFunction function, T a, T b) {
  switch (function) {
    case kEqual:
      return a == b;
    case kNotEqual:
      return a != b;
    case kLess:
      return a < b;
    case kLessEqual:
      return a <= b;
    case kGreater:
      return a > b;
    default:
      return a >= b;
  }
}

// Moves a remainder that has the dividend's sign to the divisor's.
template <typename Wide>
Wide FloorRemainder(Wide remainder, Wide divisor) {
  return remainder != 0 && (remainder < 0) != (divisor < 0)
             ? remainder + divisor
             : remainder;
}

// What integers and reals have in common.
template <typename Wide>
Wide ApplyRing(BinaryFunction function, Wide a, Wide b) {
  switch (function) {
    case kAdd:
      return Plus(a, b);
    case kSub:
      return Plus(a, Negated(b));
    case kMaximum:
      return a > b ? a : b;
    case kMinimum:
      return a < b ? a : b;
    case kMaximumOrNan:
      return a > b || std::isnan(a) ? a : b;
    case kMinimumOrNan:
      return a < b || std::isnan(a) ? a : b;
    case kSquaredDifference:
      return Times(a - b, a - b);
    case kPrelu:
      return a >= 0 ? a : Times(a, b);
    default:
      return Times(a, b);
  }
}

template <typename Real>
Real ApplyReal(const BinaryAttributes& attributes, Real a, Real b) {
  switch (attributes.function) {
    case kDiv:
      return a / b;
    case kPow:
      return std::pow(a, b);
    case kFloorDiv:
      return std::floor(double{a} / b);
    case kFloorMod:
      return FloorRemainder(std::fmod(a, b), b);
    case kSignedFloorMod:
      return std::copysign(FloorRemainder(std::fmod(a, b), b), b);
    case kTruncatedMod:
      return std::fmod(a, b);
    case kAtan2:
      return std::atan2(a, b);
    case kGatedMul:
      return reference::ApplyReal(attributes.gate, a) * b;
    default:
      return ApplyRing(attributes.function, a, b);
  }
}

// A negative exponent rounds toward 0.
template <typename Integer>
int64_t Power(int64_t base, Integer exponent) {
  if (exponent < 0) {
    if (base != 1 && base != -1) return 0;
    return exponent % 2 == 0 ? 1 : base;
  }
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = Times(base, base)) {
    if (exponent % 2 == 1) result = Times(result, base);
  }
  return result;
}

bool ShiftsAllOut(int64_t amount, DataType type) {
  return amount < 0 || amount >= BitWidth(type);
}

// The result has yet to wrap to `type`.
template <typename Integer>
Integer ApplyInteger(BinaryFunction function, DataType type, Integer a,
                     Integer b) {
  // The least integer over -1 would overflow.
  const bool negates = std::cmp_equal(b, -1);
  switch (function) {
    case kDiv:
      return negates ? Negated(a) : a / b;
    case kFloorDiv:
      return FloorDiv(Dim(a), Dim(b)).value();
    case kFloorMod:
      return negates ? 0 : FloorRemainder(a % b, b);
    case kTruncatedMod:
      return negates ? 0 : a % b;
    case kPow:
      return Power(a, b);
    case kBitwiseAnd:
    case kLogicalAnd:
      return a & b;
    case kBitwiseOr:
    case kLogicalOr:
      return a | b;
    case kBitwiseXor:
      return a ^ b;
    case kShiftLeft:
      return ShiftsAllOut(b, type) ? 0 : a << b;
    case kShiftRight:
      return a >> std::clamp<Integer>(b, 0, BitWidth(type) - 1);
    case kShiftRightOrFill:
      if (ShiftsAllOut(b, type)) return a < 0 ? -1 : 0;
      return a >> b;
    default:
      return ApplyRing(function, a, b);
  }
}

// `range` is that of a type.
int64_t Wrap(int64_t value, IntegerRange range) {
  const auto least = static_cast<uint64_t>(range.min);
  return least + ((value - least) & (range.max - least));
}

template <typename Integer>
void RunIntegers(const Operands& operands, const BinaryAttributes& attributes) {
  const DataType type = operands.output().dtype;
  const auto apply = [&](Integer a, Integer b) {
    return ApplyInteger(attributes.function, type, a, b);
  };
  if (attributes.activation == Activation::kNone)
    return MapPairs<Integer>(operands, apply);
  const IntegerRange whole = RangeOf(type);
  const IntegerRange range = ActivationRange(attributes.activation, type, {});
  MapPairs<int64_t>(operands, [&](int64_t a, int64_t b) {
    return std::clamp(Wrap(apply(a, b), whole), range.min, range.max);
  });
}

template <typename Wide>
void RunPlain(const Operands& operands, const BinaryAttributes& attributes) {
  const BinaryFunction function = attributes.function;
  if (IsComparison(function)) {
    MapPairs<Wide>(operands,
                   [=](Wide a, Wide b) { return Compare(function, a, b); });
  } else if constexpr (std::is_integral_v<Wide>) {
    RunIntegers<Wide>(operands, attributes);
  } else {
    const FloatRange range = ActivationRange(attributes.activation);
    MapPairs<Wide>(operands, [=](Wide a, Wide b) {
      return std::clamp<Wide>(ApplyReal(attributes, a, b), range.min,
                              range.max);
    });
  }
}

// Where the base or the exponent is a float, and the other has another type.
void RunMixedPower(const Operands& operands) {
  const DataType type = operands.output().dtype;
  if (kFloatTypes.contains(type)) {
    return MapPairs<double>(operands,
                            [](double a, double b) { return std::pow(a, b); });
  }
  MapPairs<double>(operands, [range = RangeOf(type)](double a, double b) {
    return SaturateToRange(std::pow(a, b), range);
  });
}

bool IsMixedPower(const NodeView& node) {
  const DataType base = node.input(0).dtype;
  const DataType exponent = node.input(1).dtype;
  return base != exponent &&
         (kFloatTypes.contains(base) || kFloatTypes.contains(exponent));
}

void RunQuantized(const Operands& operands, BinaryFunction function) {
  const NodeView& node = operands.node();
  if (IsComparison(function)) {
    const AlignedInput first = ComparedInput(node.input(0).quantization);
    const AlignedInput second = ComparedInput(node.input(1).quantization);
    MapPairs<int32_t>(operands, [&](int32_t a, int32_t b) {
      return Compare(function, first(a), second(b));
    });
  } else if (function == kMul || function == kDiv || function == kPrelu) {
    const QuantizedProduct product(node);
    MapPairs<int32_t>(operands, [&](int32_t a, int32_t b) {
      if (function == kMul) return product.Multiply(a, b);
      return function == kDiv ? product.Divide(a, b) : product.Prelu(a, b);
    });
  } else {
    MapPairs<int32_t>(operands, QuantizedSum(node));
  }
}

void CompareStrings(const Operands& operands, BinaryFunction function) {
  const auto* first = operands.input(0).as<const std::string_view>();
  const auto* second = operands.input(1).as<const std::string_view>();
  ForEachPair(operands, [&](int64_t i, int64_t a, int64_t b) {
    Store(operands.output(), i, Compare(function, first[a], second[b]));
  });
}

void MultiplyComplex(const Operands& operands) {
  using Complex = std::complex<float>;
  const auto* first = operands.input(0).as<const Complex>();
  const auto* second = operands.input(1).as<const Complex>();
  ForEachPair(operands, [&](int64_t i, int64_t a, int64_t b) {
    operands.output().as<Complex>()[i] = first[a] * second[b];
  });
}

// Combines input `index` of a kSum node with the result so far.
template <typename Wide>
void Accumulate(const Operands& operands, int index) {
  const auto& attributes = operands.attrs<SumAttributes>();
  const TensorView& input = operands.input(index);
  const TensorView& output = operands.output();
  const bool divides =
      attributes.averages && index == operands.input_count() - 1;
  auto walk = StridedWalk::Broadcasting(input.dims, output.dims);
  for (int64_t i = 0; i < walk.count(); ++i) {
    Wide value = Load<Wide>(input, walk.Next());
    if (index > 0)
      value = ApplyRing(attributes.function, Load<Wide>(output, i), value);
    Store(output, i, divides ? value / operands.input_count() : value);
  }
}

}  // namespace

absl::Status RunSum(KernelContext& context) {
  for (int i = 0; i < context.input_count(); ++i) {
    RETURN_IF_ERROR(context.CheckRunning());
    WidenInOrder(context.output().dtype,
                 [&]<typename Wide>() { Accumulate<Wide>(context, i); });
  }
  return absl::OkStatus();
}

absl::Status RunBinary(KernelContext& context) {
  const auto& attributes = context.attrs<BinaryAttributes>();
  const TensorView& right = context.input(1);
  RETURN_IF_ERROR(CheckRightOperand(context.node(), right.data, right.count()));
  if (UsesScales(context.node())) {
    RunQuantized(context, attributes.function);
  } else if (right.dtype == DataType::kString) {
    CompareStrings(context, attributes.function);
  } else if (right.dtype == DataType::kComplex64) {
    MultiplyComplex(context);
  } else if (IsMixedPower(context.node())) {
    RunMixedPower(context);
  } else {
    WidenInOrder(right.dtype,
                 [&]<typename Wide>() { RunPlain<Wide>(context, attributes); });
  }
  return absl::OkStatus();
}

}  // namespace assay::reference
