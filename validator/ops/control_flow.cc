#include <algorithm>
#include <vector>

#include "validator/ir/elements.h"
#include "validator/ops/common.h"
#include "validator/ops/families.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

// Old converters gave a handle a plain integer type.
constexpr TypeSet kHandleTypes = {DataType::kResource, DataType::kInt32};

std::vector<Shape> ShapesFrom(const OpContext& op, int first_input) {
  std::vector<Shape> shapes;
  for (int i = first_input; i < op.input_count(); ++i)
    shapes.push_back(op.shape(i));
  return shapes;
}

std::vector<Value> ValuesOf(const std::vector<Shape>& shapes) {
  std::vector<Value> values;
  for (const Shape& shape : shapes) values.push_back({shape});
  return values;
}

// `mine` are the node's operands, and `theirs` the inputs or the outputs of its
// `index`-th subgraph.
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
    if (outer.dtype != inner.dtype && !inner.faulty) {
      return Fault(Rule::kFlowOperandMatch,
                   "%s is %s but %s %d of subgraph %d is %s",
                   TensorLabel(op.subgraph(), mine[i]), TypeName(outer.dtype),
                   role, i, number, TypeName(inner.dtype));
    }
  }
  return absl::OkStatus();
}

absl::Status MatchArguments(const OpContext& op, int index, int first_input) {
  return MatchOperands(op, index,
                       std::span(op.node().inputs).subspan(first_input),
                       op.callee(index).inputs, "input");
}

absl::Status MatchResults(const OpContext& op, int index) {
  return MatchOperands(op, index, op.node().outputs, op.callee(index).outputs,
                       "output");
}

absl::Status SetResults(OpContext& op, const std::vector<Shape>& shapes) {
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(
        op.SetDataDependentOutput(i, op.output(i).dtype, shapes[i]));
  }
  return absl::OkStatus();
}

// The node runs one of its subgraphs, on its inputs from `first_input` on.
absl::Status InferBranches(OpContext& op, int first_input) {
  const std::vector<Shape> arguments = ShapesFrom(op, first_input);
  std::vector<Shape> results(op.output_count());
  for (int branch = 0; branch < std::ssize(op.node().subgraphs); ++branch) {
    RETURN_IF_ERROR(MatchArguments(op, branch, first_input));
    RETURN_IF_ERROR(MatchResults(op, branch));
    const std::vector<Value> values =
        op.InferSubgraph(branch, ValuesOf(arguments));
    for (size_t i = 0; i < results.size(); ++i) {
      results[i] =
          branch == 0 ? values[i].shape : Join(results[i], values[i].shape);
    }
  }
  return SetResults(op, results);
}

absl::Status CheckSelector(const OpContext& op, DataType type) {
  if (op.type(0) == type && !ProvablyDiffer(op.shape(0).ElementCount(), 1))
    return absl::OkStatus();
  return Fault(Rule::kFlowCondition, "%s is %s %s but must be one %s",
               op.Name(0), TypeName(op.type(0)), op.shape(0), TypeName(type));
}

absl::Status InferIf(OpContext& op) {
  RETURN_IF_ERROR(CheckSelector(op, DataType::kBool));
  return InferBranches(op, 1);
}

absl::Status InferCase(OpContext& op) {
  if (op.node().subgraphs.empty())
    return op.Fail("it has no branch but needs at least one");
  RETURN_IF_ERROR(CheckSelector(op, DataType::kInt32));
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
                                const std::vector<Shape>& state) {
  const Subgraph& condition = op.callee(kCondition);
  const Tensor& verdict = condition.tensors[condition.outputs[0]];
  const Shape shape = op.InferSubgraph(kCondition, ValuesOf(state))[0].shape;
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
  std::vector<Shape> state = ShapesFrom(op, 0);
  RETURN_IF_ERROR(CheckLoopCondition(op, state));
  // Shapes may change from turn to turn: widen them until they hold for every
  // turn, and give up on those that are slow to settle.
  constexpr int kPatientTurns = 3;
  for (int turn = 0;; ++turn) {
    const std::vector<Value> next = op.InferSubgraph(kBody, ValuesOf(state));
    std::vector<Shape> widened = state;
    for (size_t i = 0; i < state.size(); ++i)
      widened[i] = Join(state[i], next[i].shape);
    if (widened == state) break;
    state = turn < kPatientTurns ? widened : std::vector<Shape>(state.size());
  }
  op.InferSubgraph(kCondition, ValuesOf(state));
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
  return SetOutputLike(op, 0, op.shape(0));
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
