#include <vector>

#include "validator/ir/attributes/control_flow.h"
#include "validator/ops/calls.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

bool IsTrue(const std::optional<Dims>& condition) {
  return condition == Dims{1};
}

Shape WithAxis(const Shape& shape, int axis, Dim extent) {
  Dims dims = shape.dims();
  dims.insert(dims.begin() + axis, extent);
  return shape.has_rank() ? Shape(dims) : Shape();
}

// What the body yields goes back in.
absl::Status MatchCarried(const OpContext& op, int first_input,
                          CarriedValues carried) {
  return MatchOperands(
      op, 0, std::span(op.node().inputs).subspan(first_input, carried.count),
      std::span(op.callee(0).outputs)
          .subspan(carried.first_output, carried.count),
      "carried output");
}

absl::Status CheckVerdict(const OpContext& op, const Shape& shape) {
  const Tensor& verdict = op.callee(0).tensors[op.callee(0).outputs[0]];
  const bool is_bool =
      verdict.dtype == DataType::kBool || verdict.dtype == DataType::kUnknown;
  if (verdict.faulty || (is_bool && !ProvablyDiffer(shape.ElementCount(), 1)))
    return absl::OkStatus();
  return Fault(Rule::kFlowCondition,
               "the first output of its body is %s %s but must be one bool",
               TypeName(verdict.dtype), shape);
}

// `goes_on` says that only the trip count can end the loop.
Dim CountTurns(const OpContext& op, bool goes_on) {
  if (!goes_on || !op.has_input(kLoopTripCount)) return {};
  const Dim count = op.TrackedElements(kLoopTripCount).value_or(Dims(1))[0];
  if (count.is_constant())
    return count.value() >= 0 && count.value() <= INT32_MAX ? count : Dim();
  // Unlike a multiple of one, a symbol itself is never negative.
  return !count.is_unknown() && count == Dim::Symbol(count.symbols()[0])
             ? count
             : Dim();
}

absl::Status InferLoop(OpContext& op) {
  const auto& attributes = op.attrs<LoopAttributes>();
  if (op.has_input(kLoopTripCount))
    RETURN_IF_ERROR(CheckSelector(op, kLoopTripCount, DataType::kInt64));
  if (op.has_input(kLoopCondition))
    RETURN_IF_ERROR(CheckSelector(op, kLoopCondition, DataType::kBool));
  const CarriedValues carried = {kLoopFirstState, 1, attributes.states};
  RETURN_IF_ERROR(MatchCarried(op, kLoopFirstState, carried));

  const auto one_element = [](bool is_vector) {
    return is_vector ? Shape{1} : Shape::Scalar();
  };
  std::vector<Value> arguments = ArgumentsFrom(op, kLoopFirstState);
  // The body runs only while the condition holds.
  arguments.insert(arguments.begin(),
                   {{one_element(attributes.counter_is_vector)},
                    {one_element(attributes.condition_is_vector), Dims{1}}});
  const std::vector<Value> yields = InferTurns(op, 0, carried, arguments);
  RETURN_IF_ERROR(CheckVerdict(op, yields[0].shape));

  const bool goes_on = IsTrue(yields[0].elements) &&
                       (!op.has_input(kLoopCondition) ||
                        IsTrue(op.TrackedElements(kLoopCondition)));
  if (goes_on && !op.has_input(kLoopTripCount)) {
    op.Warn(Fault(Rule::kFlowUnboundedLoop,
                  "it has no trip count and its condition is always true, so "
                  "it never ends"));
  }
  std::vector<Value> results(op.output_count());
  for (int i = 0; i < op.output_count(); ++i) {
    results[i].shape =
        i < attributes.states
            ? arguments[kLoopFirstState + i].shape
            : WithAxis(yields[1 + i].shape, 0, CountTurns(op, goes_on));
  }
  return SetResults(op, results);
}

// An extent that several inputs share, and that the body does not see.
class SharedExtent {
 public:
  explicit SharedExtent(const char* what) : what_(what) {}

  // Takes it out of `shape`, which is what is left of the input's.
  absl::Status Take(const OpContext& op, int input, int axis, Shape& shape) {
    if (!shape.has_rank()) return absl::OkStatus();
    ASSIGN_OR_RETURN(axis, op.Axis(axis, shape.rank()));
    if (ProvablyDiffer(shape[axis], extent_)) {
      return op.Fail(
          "%s has shape %s, and so %s %s, but an earlier input has %s",
          op.Name(input), op.shape(input), shape[axis], what_, extent_);
    }
    extent_ = Merge(extent_, shape[axis]);
    Dims dims = shape.dims();
    dims.erase(dims.begin() + axis);
    shape = dims;
    return absl::OkStatus();
  }

  Dim extent() const { return extent_; }

 private:
  const char* what_;
  Dim extent_;
};

absl::Status InferScan(OpContext& op) {
  const auto& attributes = op.attrs<ScanAttributes>();
  const int states = attributes.states;
  RETURN_IF_ERROR(MatchCarried(op, 0, {.count = states}));
  std::vector<Value> arguments = ArgumentsFrom(op, 0);
  SharedExtent batch("sequences");
  SharedExtent steps("steps");
  for (int i = 0; i < states + std::ssize(attributes.inputs); ++i) {
    arguments[i].elements.reset();
    if (attributes.batched)
      RETURN_IF_ERROR(batch.Take(op, i, 0, arguments[i].shape));
    if (i >= states)
      RETURN_IF_ERROR(steps.Take(op, i, attributes.inputs[i - states].axis,
                                 arguments[i].shape));
  }

  std::vector<Value> results = op.InferSubgraph(0, arguments);
  for (int i = 0; i < op.output_count(); ++i) {
    Shape shape = results[i].shape;
    if (i < states) {
      if (ProvablyDiffer(shape, arguments[i].shape)) {
        return op.Fail(
            "%s starts a state with shape %s, but the body yields %s for it",
            op.Name(i), arguments[i].shape, shape);
      }
      shape = arguments[i].shape;
    } else if (shape.has_rank()) {
      ASSIGN_OR_RETURN(
          const int axis,
          op.Axis(attributes.outputs[i - states].axis, shape.rank() + 1));
      shape = WithAxis(shape, axis, steps.extent());
    }
    results[i] = {attributes.batched ? WithAxis(shape, 0, batch.extent())
                                     : shape};
  }
  return SetResults(op, results);
}

constexpr OpDefinition kOps[] = {
    {OpKind::kLoop, InferLoop},
    {OpKind::kScan, InferScan},
};

}  // namespace

std::span<const OpDefinition> LoopOps() { return kOps; }

}  // namespace assay
