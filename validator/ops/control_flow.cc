#include "validator/ir/attributes/control_flow.h"

#include <optional>
#include <utility>
#include <vector>

#include "validator/ir/elements.h"
#include "validator/ops/calls.h"
#include "validator/ops/common.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

// Old converters gave a handle a plain integer type.
constexpr TypeSet kHandleTypes = {DataType::kResource, DataType::kInt32};

absl::Status MatchArguments(const OpContext& op, int index, int first_input) {
  return MatchOperands(op, index,
                       std::span(op.node().inputs).subspan(first_input),
                       op.callee(index).inputs, "input");
}

absl::Status MatchResults(const OpContext& op, int index) {
  return MatchOperands(op, index, op.node().outputs, op.callee(index).outputs,
                       "output");
}

// The node runs one of these subgraphs, on its inputs from `first_input` on. If
// `only` is set, it is that one.
absl::Status InferBranches(OpContext& op, int first_input,
                           std::optional<int> only = std::nullopt) {
  const std::vector<Value> arguments = ArgumentsFrom(op, first_input);
  std::optional<std::vector<Value>> results;
  for (int branch = 0; branch < std::ssize(op.node().subgraphs); ++branch) {
    RETURN_IF_ERROR(MatchArguments(op, branch, first_input));
    RETURN_IF_ERROR(MatchResults(op, branch));
    if (only.value_or(branch) != branch) continue;
    std::vector<Value> values = op.InferSubgraph(branch, arguments);
    for (size_t i = 0; results && i < values.size(); ++i) {
      if (values[i] != (*results)[i])
        values[i] = {Join(values[i].shape, (*results)[i].shape)};
    }
    results = std::move(values);
  }
  return SetResults(op, *results);
}

absl::Status InferIf(OpContext& op) {
  RETURN_IF_ERROR(CheckSelector(op, 0, DataType::kBool));
  const Dim condition = op.TrackedElements(0).value_or(Dims(1))[0];
  if (condition.is_constant() && op.node().attributes.has_value() &&
      op.attrs<BranchAttributes>().spares_dead_branch) {
    return InferBranches(op, 1, condition.is(0) ? 1 : 0);
  }
  return InferBranches(op, 1);
}

absl::Status InferCase(OpContext& op) {
  if (op.node().subgraphs.empty())
    return op.Fail("it has no branch but needs at least one");
  RETURN_IF_ERROR(CheckSelector(op, 0, DataType::kInt32));
  return InferBranches(op, 1);
}

absl::Status InferCall(OpContext& op) { return InferBranches(op, 0); }

constexpr int kCondition = 0;
constexpr int kBody = 1;

absl::Status CheckLoopSignature(const OpContext& op) {
  const std::vector<int32_t>& subgraphs = op.node().subgraphs;
  if (subgraphs[kCondition] == subgraphs[kBody]) {
    return op.Fail(
        "subgraph %d is both the condition and the body, which must differ",
        subgraphs[kBody]);
  }
  if (op.input_count() != op.output_count()) {
    return op.Fail(
        "it has %d inputs but %d outputs; a loop yields as many as it takes",
        op.input_count(), op.output_count());
  }
  if (op.callee(kCondition).outputs.size() != 1) {
    return op.Fail("the condition, subgraph %d, has %d outputs but must have 1",
                   subgraphs[kCondition], op.callee(kCondition).outputs.size());
  }
  RETURN_IF_ERROR(MatchArguments(op, kCondition, 0));
  RETURN_IF_ERROR(MatchArguments(op, kBody, 0));
  // What the body yields goes back in, and at the end comes out.
  RETURN_IF_ERROR(MatchOperands(op, kBody, op.node().inputs,
                                op.callee(kBody).outputs, "output"));
  return MatchResults(op, kBody);
}

absl::Status CheckLoopCondition(OpContext& op,
                                const std::vector<Value>& state) {
  const Subgraph& condition = op.callee(kCondition);
  const Tensor& verdict = condition.tensors[condition.outputs[0]];
  const Shape shape = op.InferSubgraph(kCondition, state)[0].shape;
  if (verdict.faulty) return absl::OkStatus();
  const int32_t number = op.node().subgraphs[kCondition];
  if (verdict.dtype != DataType::kBool || shape.rank() > 1 ||
      ProvablyDiffer(shape.ElementCount(), 1)) {
    return Fault(Rule::kFlowCondition,
                 "the condition, subgraph %d, yields %s %s but must yield bool "
                 "[] or [1]",
                 number, TypeName(verdict.dtype), shape);
  }
  if (verdict.is_constant() && !verdict.data.empty() &&
      LoadInteger(verdict.dtype, verdict.data.data(), 0) != 0) {
    op.Warn(Fault(
        Rule::kFlowUnboundedLoop,
        "the condition, subgraph %d, is always true, so the loop never ends",
        number));
  }
  return absl::OkStatus();
}

absl::Status InferWhile(OpContext& op) {
  RETURN_IF_ERROR(CheckLoopSignature(op));
  std::vector<Value> state = ArgumentsFrom(op, 0);
  for (Value& value : state) value.elements.reset();
  RETURN_IF_ERROR(CheckLoopCondition(op, state));
  InferTurns(op, kBody, {.count = op.input_count()}, state);
  op.InferSubgraph(kCondition, state);
  return SetResults(op, state);
}

absl::Status InferVariableHandle(OpContext& op) {
  RETURN_IF_ERROR(op.CheckOutputType(0, kHandleTypes));
  return op.SetOutput(0, op.output().dtype, Shape::Scalar());
}

absl::Status CheckHandle(const OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(0, kHandleTypes));
  return op.CheckOneElement(0);
}

absl::Status InferReadVariable(OpContext& op) {
  RETURN_IF_ERROR(CheckHandle(op));
  const Shape& declared = op.output().shape;
  return op.SetDataDependentOutput(0, op.output().dtype,
                                   declared.rank() == 0 ? Shape() : declared);
}

absl::Status InferAssignVariable(OpContext& op) { return CheckHandle(op); }

absl::Status InferIdentity(OpContext& op) {
  RETURN_IF_ERROR(SetOutputLike(op, 0, op.shape(0)));
  if (std::optional<Dims> elements = op.TrackedElements(0))
    op.SetOutputElements(0, *std::move(elements));
  return absl::OkStatus();
}

constexpr OpDefinition kOps[] = {
    {OpKind::kIf, InferIf},
    {OpKind::kCase, InferCase},
    {OpKind::kWhile, InferWhile},
    {OpKind::kCall, InferCall},
    {OpKind::kCallOnce, InferCall},
    {OpKind::kVariableHandle, InferVariableHandle},
    {OpKind::kReadVariable, InferReadVariable},
    {OpKind::kAssignVariable, InferAssignVariable},
    {OpKind::kIdentity, InferIdentity},
};

}  // namespace

std::span<const OpDefinition> ControlFlowOps() { return kOps; }

}  // namespace assay
