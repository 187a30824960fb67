#include "validator/ops/calls.h"

#include <algorithm>

#include "validator/report/findings.h"

namespace assay {

std::vector<Value> ArgumentsFrom(const OpContext& op, int first) {
  std::vector<Value> values;
  for (int i = first; i < op.input_count(); ++i)
    values.push_back({op.shape(i), op.TrackedElements(i)});
  return values;
}

absl::Status MatchOperands(const OpContext& op, int index,
                           std::span<const TensorId> mine,
                           std::span<const TensorId> theirs, const char* role) {
  const int32_t number = op.node().subgraphs[index];
  if (mine.size() != theirs.size()) {
    return op.Fail("subgraph %d has %d %ss but must have %d", number,
                   theirs.size(), role, mine.size());
  }
  for (size_t i = 0; i < mine.size(); ++i) {
    const Tensor& outer = op.subgraph().tensors[mine[i]];
    const Tensor& inner = op.callee(index).tensors[theirs[i]];
    // What an unchecked operator yields may have no known type.
    if (outer.dtype == inner.dtype || inner.faulty ||
        outer.dtype == DataType::kUnknown || inner.dtype == DataType::kUnknown)
      continue;
    return Fault(Rule::kFlowOperandMatch,
                 "%s is %s but %s %d of subgraph %d is %s",
                 TensorLabel(op.subgraph(), mine[i]), TypeName(outer.dtype),
                 role, i, number, TypeName(inner.dtype));
  }
  return absl::OkStatus();
}

absl::Status CheckSelector(const OpContext& op, int input, DataType type) {
  if (op.type(input) == type &&
      !ProvablyDiffer(op.shape(input).ElementCount(), 1))
    return absl::OkStatus();
  return Fault(Rule::kFlowCondition, "%s is %s %s but must be one %s",
               op.Name(input), TypeName(op.type(input)), op.shape(input),
               TypeName(type));
}

std::vector<Value> InferTurns(OpContext& op, int body, CarriedValues carried,
                              std::vector<Value>& arguments) {
  const std::span<Value> state =
      std::span(arguments).subspan(carried.first_input, carried.count);
  for (Value& value : state) value.elements.reset();
  // Then it gives up on those that are slow to settle.
  constexpr int kPatientTurns = 3;
  for (int turn = 0;; ++turn) {
    std::vector<Value> next = op.InferSubgraph(body, arguments);
    bool settled = true;
    for (int i = 0; i < carried.count; ++i) {
      const Shape widened =
          Join(state[i].shape, next[carried.first_output + i].shape);
      settled = settled && widened == state[i].shape;
      state[i].shape = widened;
    }
    if (settled) return next;
    if (turn >= kPatientTurns) std::ranges::fill(state, Value());
  }
}

absl::Status SetResults(OpContext& op, std::span<const Value> results) {
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(
        op.SetDataDependentOutput(i, op.output(i).dtype, results[i].shape));
    if (results[i].elements) op.SetOutputElements(i, *results[i].elements);
  }
  return absl::OkStatus();
}

}  // namespace assay
