#include <algorithm>
#include <cmath>
#include <complex>
#include <string_view>

#include "backends/reference/elementwise.h"
#include "backends/reference/quantized_binary.h"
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
    case kSquaredDifference:
      return Times(a - b, a - b);
    case kPrelu:
      return a >= 0 ? a : Times(a, b);
    default:
      return Times(a, b);
  }
}

template <typename Real>
Real ApplyReal(BinaryFunction function, Real a, Real b) {
  switch (function) {
    case kDiv:
      return a / b;
    case kPow:
      return std::pow(a, b);
    case kFloorDiv:
      return std::floor(double{a} / b);
    case kFloorMod:
      return FloorRemainder(std::fmod(a, b), b);
    case kAtan2:
      return std::atan2(a, b);
    default:
      return ApplyRing(function, a, b);
  }
}

int64_t Power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = Times(base, base)) {
    if (exponent % 2 == 1) result = Times(result, base);
  }
  return result;
}

// The result has yet to wrap to `type`.
int64_t ApplyInteger(BinaryFunction function, DataType type, int64_t a,
                     int64_t b) {
  switch (function) {
    case kDiv:
      return b == -1 ? Negated(a) : a / b;
    case kFloorDiv:
      return FloorDiv(Dim(a), Dim(b)).value();
    case kFloorMod:
      return b == -1 ? 0 : FloorRemainder(a % b, b);
    case kPow:
      return Power(a, b);
    case kMaximum:
    case kMinimum:
      return type == DataType::kUint64
                 ? ApplyRing<uint64_t>(function, a, b)
                 : static_cast<uint64_t>(ApplyRing(function, a, b));
    case kBitwiseAnd:
    case kLogicalAnd:
      return a & b;
    case kLogicalOr:
      return a | b;
    case kBitwiseXor:
      return a ^ b;
    case kShiftLeft:
      return b < 0 || b >= BitWidth(type) ? 0 : a << b;
    case kShiftRight:
      return a >> std::clamp<int64_t>(b, 0, BitWidth(type) - 1);
    default:
      return ApplyRing(function, a, b);
  }
}

// `range` is that of a type.
int64_t Wrap(int64_t value, IntegerRange range) {
  const auto least = static_cast<uint64_t>(range.min);
  return least + ((value - least) & (range.max - least));
}

void RunIntegers(const Operands& operands, const BinaryAttributes& attributes) {
  const DataType type = operands.output().dtype;
  const auto apply = [&](int64_t a, int64_t b) {
    return ApplyInteger(attributes.function, type, a, b);
  };
  if (attributes.activation == Activation::kNone)
    return MapPairs<int64_t>(operands, apply);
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
    RunIntegers(operands, attributes);
  } else {
    const FloatRange range = ActivationRange(attributes.activation);
    MapPairs<Wide>(operands, [=](Wide a, Wide b) {
      return std::clamp<Wide>(ApplyReal(function, a, b), range.min, range.max);
    });
  }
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

}  // namespace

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
  } else {
    Widen(right.dtype,
          [&]<typename Wide>() { RunPlain<Wide>(context, attributes); });
  }
  return absl::OkStatus();
}

}  // namespace assay::reference
