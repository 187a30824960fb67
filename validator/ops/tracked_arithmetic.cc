#include "validator/ops/tracked_arithmetic.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

#include "base/saturating.h"

namespace assay {
namespace {

using enum BinaryFunction;

// The values that an element of `type` can have in a request.
IntegerRange Bounds(Dim x, DataType type) {
  if (x.is_constant()) return {x.value(), x.value()};
  if (type == DataType::kBool) return {0, 1};
  const IntegerRange any = RangeOf(type);
  if (x.is_unknown()) return any;
  // A symbol is an extent, and so from 0 to INT32_MAX.
  Dim extreme = x;
  for (const uint16_t id : x.symbols())
    extreme = FloorDiv(extreme, Dim::Symbol(id)) * INT32_MAX;
  const int64_t end = extreme.value();
  const bool may_wrap = std::abs(end) == kSaturated || std::abs(end) > any.max;
  if (may_wrap) return any;
  return {std::min<int64_t>(end, 0), std::max<int64_t>(end, 0)};
}

// Truth values are 0, 1 or unknown.
Dim Not(Dim x) { return x.is_constant() ? Dim(x.is(0)) : Dim(); }

Dim Less(Dim a, Dim b, DataType type) {
  const IntegerRange left = Bounds(a, type);
  const IntegerRange right = Bounds(b, type);
  if (left.max < right.min) return 1;
  return left.min >= right.max || ProvablyEqual(a, b) ? Dim(0) : Dim();
}

Dim Equal(Dim a, Dim b, DataType type) {
  if (ProvablyEqual(a, b)) return 1;
  return Less(a, b, type).is(1) || Less(b, a, type).is(1) ? Dim(0) : Dim();
}

Dim Extreme(bool largest, Dim a, Dim b, DataType type) {
  if (Less(a, b, type).is(0)) return largest ? a : b;
  if (Less(b, a, type).is(0)) return largest ? b : a;
  return {};
}

// Rounds toward 0.
Dim Quotient(Dim a, Dim b) {
  // Symbols divide exactly or not at all, and so does -1.
  if (!a.is_constant() || !b.is_constant() || b.is(0) || b.is(-1))
    return Unsaturated(FloorDiv(a, b));
  return a.value() / b.value();
}

Dim Difference(Dim a, Dim b) {
  return b.is(INT64_MIN) ? Dim() : Unsaturated(a - b);
}

Dim Remainder(Dim a, Dim b, Dim quotient) {
  return Difference(a, Unsaturated(Unsaturated(quotient) * b));
}

// The element of `operand` that broadcasts to element `index` of `result`.
int64_t BroadcastSource(const Shape& operand, const Shape& result,
                        int64_t index) {
  int64_t source = 0;
  int64_t stride = 1;
  for (int back = 1; back <= std::min(operand.rank(), result.rank()); ++back) {
    const int64_t own = operand[operand.rank() - back].value();
    const int64_t extent = result[result.rank() - back].value();
    source += index % extent % own * stride;
    stride *= own;
    index /= extent;
  }
  return source;
}

// 0 unless the output can carry its elements.
int64_t TrackedOutputCount(OpContext& op) {
  const int64_t count = op.outputs()[0].shape.ElementCount().value_or(0);
  return kTrackedTypes.contains(op.output().dtype) &&
                 count <= kMaxTrackedElements
             ? count
             : 0;
}

std::optional<BinaryFunction> StepOf(Reduction reduction) {
  switch (reduction) {
    case Reduction::kSum:
      return kAdd;
    case Reduction::kProd:
      return kMul;
    case Reduction::kMax:
    case Reduction::kAny:
      return kMaximum;
    case Reduction::kMin:
    case Reduction::kAll:
      return kMinimum;
    default:
      return std::nullopt;
  }
}

}  // namespace

Dim Evaluate(UnaryFunction function, DataType type, Dim x) {
  switch (function) {
    case UnaryFunction::kNeg:
      return Difference(0, x);
    case UnaryFunction::kAbs:
      return Extreme(/*largest=*/true, x, Difference(0, x), type);
    case UnaryFunction::kRelu:
      return Extreme(/*largest=*/true, x, 0, type);
    case UnaryFunction::kSign:
      return Less(0, x, type) - Less(x, 0, type);
    case UnaryFunction::kLogicalNot:
      return Not(x);
    default:
      return {};
  }
}

Dim Evaluate(BinaryFunction function, DataType type, Dim a, Dim b) {
  switch (function) {
    case kAdd:
      return Unsaturated(a + b);
    case kSub:
      return Difference(a, b);
    case kMul:
      return Unsaturated(a * b);
    case kDiv:
      return Quotient(a, b);
    case kFloorDiv:
      return Unsaturated(FloorDiv(a, b));
    case kFloorMod:
      return Remainder(a, b, FloorDiv(a, b));
    case kTruncatedMod:
      return Remainder(a, b, Quotient(a, b));
    case kMaximum:
    case kLogicalOr:
      return Extreme(/*largest=*/true, a, b, type);
    case kMinimum:
    case kLogicalAnd:
      return Extreme(/*largest=*/false, a, b, type);
    case kEqual:
      return Equal(a, b, type);
    case kNotEqual:
      return Not(Equal(a, b, type));
    case kLess:
      return Less(a, b, type);
    case kLessEqual:
      return Not(Less(b, a, type));
    case kGreater:
      return Less(b, a, type);
    case kGreaterEqual:
      return Not(Less(a, b, type));
    default:
      return {};
  }
}

void TrackElementwise(OpContext& op,
                      absl::FunctionRef<Dim(std::span<const Dim>)> evaluate) {
  Dims result(TrackedOutputCount(op));
  if (result.empty()) return;
  std::vector<std::optional<Dims>> inputs(op.input_count());
  for (int i = 0; i < op.input_count(); ++i) {
    if (op.has_input(i) && op.shape(i).is_static())
      inputs[i] = op.TrackedElements(i);
  }
  if (std::ranges::none_of(inputs, &std::optional<Dims>::has_value)) return;
  const Shape& shape = op.outputs()[0].shape;
  Dims operands(inputs.size());
  for (int64_t index = 0; index < std::ssize(result); ++index) {
    for (int i = 0; i < op.input_count(); ++i) {
      if (inputs[i])
        operands[i] = (*inputs[i])[BroadcastSource(op.shape(i), shape, index)];
    }
    result[index] = evaluate(operands);
  }
  op.SetOutputElements(0, std::move(result));
}

void TrackReduction(OpContext& op, Reduction reduction, const Shape& kept) {
  const std::optional<Dims> input = op.TrackedElements(0);
  const std::optional<BinaryFunction> step = StepOf(reduction);
  const int64_t count = TrackedOutputCount(op);
  if (!input || !step || count == 0) return;
  // A sum or a product may be of no elements.
  Dims result(count, step == kAdd || step == kMul ? Dim(step == kMul) : Dim());
  std::vector<bool> started(count);
  for (int64_t i = 0; i < std::ssize(*input); ++i) {
    const int64_t group = BroadcastSource(kept, op.shape(0), i);
    result[group] =
        started[group] ? Evaluate(*step, op.type(0), result[group], (*input)[i])
                       : (*input)[i];
    started[group] = true;
  }
  op.SetOutputElements(0, std::move(result));
}

}  // namespace assay
