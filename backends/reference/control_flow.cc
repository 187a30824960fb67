#include "validator/ir/attributes/control_flow.h"

#include <algorithm>
#include <vector>

#include "backends/reference/families.h"

namespace assay::reference {
namespace {

absl::Status CopyToOutputs(KernelContext& context,
                           std::span<const TensorView> values) {
  for (int i = 0; i < context.output_count(); ++i) {
    RETURN_IF_ERROR(context.AllocateOutput(i, values[i].dims));
    std::copy_n(values[i].data, values[i].byte_size(), context.output(i).data);
  }
  return absl::OkStatus();
}

absl::Status RunBranch(KernelContext& context, int branch, int first_input) {
  ASSIGN_OR_RETURN(const std::span<const TensorView> results,
                   context.Call(branch, context.inputs().subspan(first_input)));
  return CopyToOutputs(context, results);
}

absl::Status RunIf(KernelContext& context) {
  return RunBranch(context, *context.input(0).as<const bool>() ? 0 : 1, 1);
}

absl::Status RunCase(KernelContext& context) {
  const auto last =
      static_cast<int32_t>(context.node().node().subgraphs.size() - 1);
  const int32_t index = *context.input(0).as<const int32_t>();
  return RunBranch(context, index < 0 || index > last ? last : index, 1);
}

absl::Status RunCall(KernelContext& context) {
  return RunBranch(context, 0, 0);
}

absl::Status RunCallOnce(KernelContext& context) {
  struct Once {
    bool done = false;
  };
  Once& once = context.State<Once>(context.node().node().subgraphs[0]);
  return std::exchange(once.done, true) ? absl::OkStatus() : RunCall(context);
}

// Between turns the state lives in the node's outputs.
absl::Status RunWhile(KernelContext& context) {
  constexpr int kCondition = 0;
  constexpr int kBody = 1;
  RETURN_IF_ERROR(CopyToOutputs(context, context.inputs()));
  const std::span<const TensorView> state = context.outputs();
  while (true) {
    RETURN_IF_ERROR(context.CheckRunning());
    ASSIGN_OR_RETURN(const std::span<const TensorView> verdict,
                     context.Call(kCondition, state));
    if (verdict[0].count() != 1) {
      return DataError("the condition has shape %s but must have one element",
                       Shape::Of(verdict[0].dims));
    }
    if (!*verdict[0].as<const bool>()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::span<const TensorView> next,
                     context.Call(kBody, state));
    RETURN_IF_ERROR(CopyToOutputs(context, next));
  }
}

struct Variable {
  DataType dtype = DataType::kUnknown;
  Extents dims;
  std::vector<std::byte> data;
};

absl::Status RunVariableHandle(KernelContext& context) {
  *context.output().as<int32_t>() = context.attrs<VariableAttributes>().id;
  return absl::OkStatus();
}

absl::Status RunAssignVariable(KernelContext& context) {
  Variable& variable =
      context.State<Variable>(*context.input(0).as<const int32_t>());
  const TensorView& value = context.input(1);
  if (variable.dtype == DataType::kUnknown)
    RETURN_IF_ERROR(context.Charge(sizeof(Variable)));
  if (value.byte_size() > variable.data.capacity()) {
    RETURN_IF_ERROR(context.Charge(
        static_cast<int64_t>(value.byte_size() - variable.data.capacity())));
  }
  variable.dtype = value.dtype;
  variable.dims = value.dims;
  variable.data.assign(value.data, value.data + value.byte_size());
  return absl::OkStatus();
}

absl::Status RunReadVariable(KernelContext& context) {
  const Variable& variable =
      context.State<Variable>(*context.input(0).as<const int32_t>());
  if (variable.dtype == DataType::kUnknown)
    return DataError("the variable has not been assigned in this request");
  if (variable.dtype != context.output().dtype) {
    return DataError("the variable holds %s but is read as %s",
                     TypeName(variable.dtype),
                     TypeName(context.output().dtype));
  }
  RETURN_IF_ERROR(context.AllocateOutput(0, variable.dims));
  std::ranges::copy(variable.data, context.output().data);
  return absl::OkStatus();
}

// For a view that cannot share its input's memory.
absl::Status RunCopy(KernelContext& context) {
  std::copy_n(context.input(0).data, context.input(0).byte_size(),
              context.output().data);
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kIf, RunIf},
    {OpKind::kCase, RunCase},
    {OpKind::kWhile, RunWhile},
    {OpKind::kCall, RunCall},
    {OpKind::kCallOnce, RunCallOnce},
    {OpKind::kVariableHandle, RunVariableHandle},
    {OpKind::kReadVariable, RunReadVariable},
    {OpKind::kAssignVariable, RunAssignVariable},
    {OpKind::kIdentity, RunCopy},
    {OpKind::kReshape, RunCopy},
    {OpKind::kSqueeze, RunCopy},
    {OpKind::kExpandDims, RunCopy},
    {OpKind::kFlatten, RunCopy},
};

}  // namespace

std::span<const KernelEntry> ControlFlowKernels() { return kKernels; }

}  // namespace assay::reference
