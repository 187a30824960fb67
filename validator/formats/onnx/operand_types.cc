#include "validator/formats/onnx/operand_types.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "validator/formats/onnx/already_reported.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

constexpr char kCastHint[] =
    "Store the operand in a type that the operator takes there, or put a Cast "
    "before it.";

using Operands = std::span<const Signature::Operand>;

const Signature::Operand& SlotOf(Operands slots, size_t position) {
  return slots[std::min(position, slots.size() - 1)];
}

absl::Status CheckCount(Operands slots, size_t count, const char* role) {
  size_t least = slots.size();
  while (least > 0 && slots[least - 1].optional) --least;
  const bool unbounded = !slots.empty() && slots.back().variadic;
  if (count >= least && (unbounded || count <= slots.size()))
    return absl::OkStatus();
  std::string needed = absl::StrCat(unbounded ? "at least " : "", least);
  if (!unbounded && least < slots.size())
    absl::StrAppend(&needed, " to ", slots.size());
  return Fault(Rule::kOnnxNodeSchema,
               "it has %d %s%s but takes %s in this opset", count, role,
               count == 1 ? "" : "s", needed);
}

absl::Status Omitted(const char* role, size_t position,
                     const Signature::Operand& slot) {
  return Fault(Rule::kOnnxNodeSchema,
               "%s %d (%s) is omitted, but is not optional", role, position,
               std::string(slot.name));
}

class TypeBinder {
 public:
  TypeBinder(const Node& node, const Signature& signature, Scope& scope)
      : node_(node), signature_(signature), scope_(scope) {}

  absl::Status Run() {
    for (size_t i = 0; i < node_.inputs.size(); ++i)
      RETURN_IF_ERROR(
          CheckInput(node_.inputs[i], SlotOf(signature_.inputs, i)));
    for (size_t i = 0; i < node_.inputs.size(); ++i)
      Settle(node_.inputs[i], SlotOf(signature_.inputs, i));
    for (size_t i = 0; i < node_.outputs.size(); ++i)
      Settle(node_.outputs[i], SlotOf(signature_.outputs, i));
    return absl::OkStatus();
  }

 private:
  // The first input of a variable.
  struct Binding {
    std::string_view variable;
    TensorId tensor;
  };

  DataType TypeOf(TensorId id) const { return scope_.tensor(id).dtype; }
  std::string Label(TensorId id) const {
    return TensorLabel(scope_.subgraph(), id);
  }

  TensorId BoundTo(const Signature::Operand& slot) const {
    const auto found =
        std::ranges::find(bindings_, slot.variable, &Binding::variable);
    return found == bindings_.end() ? kNoTensor : found->tensor;
  }

  absl::Status CheckInput(TensorId id, const Signature::Operand& slot) {
    if (id == kNoTensor || TypeOf(id) == DataType::kUnknown ||
        scope_.tensor(id).faulty)
      return absl::OkStatus();
    if (!slot.types.contains(TypeOf(id))) {
      // One wrong type can reach many operators.
      if (!scope_.BlameType(id)) return AlreadyReported();
      return WithHint(
          Fault(node_.rule, "%s is %s, but in this opset input %s must be %s",
                Label(id), TypeName(TypeOf(id)), std::string(slot.name),
                slot.types.ToString()),
          kCastHint);
    }
    const TensorId first = BoundTo(slot);
    if (first == kNoTensor && !slot.variable.empty())
      bindings_.push_back({slot.variable, id});
    if (first == kNoTensor || TypeOf(first) == TypeOf(id))
      return absl::OkStatus();
    const bool new_to_first = scope_.BlameType(first);
    if (!scope_.BlameType(id) || !new_to_first) return AlreadyReported();
    return WithHint(
        Fault(node_.rule, "%s is %s but %s is %s; they must have one type",
              Label(id), TypeName(TypeOf(id)), Label(first),
              TypeName(TypeOf(first))),
        kCastHint);
  }

  void Settle(TensorId id, const Signature::Operand& slot) {
    if (id == kNoTensor || TypeOf(id) != DataType::kUnknown) return;
    const TensorId first = BoundTo(slot);
    scope_.tensor(id).dtype =
        first != kNoTensor ? TypeOf(first)
                           : slot.types.Only().value_or(DataType::kUnknown);
  }

  const Node& node_;
  const Signature& signature_;
  Scope& scope_;
  std::vector<Binding> bindings_;
};

}  // namespace

absl::Status CheckArity(const NodeMessage& message, const Node& node,
                        const Signature& signature) {
  RETURN_IF_ERROR(CheckCount(signature.inputs, message.inputs.size(), "input"));
  RETURN_IF_ERROR(
      CheckCount(signature.outputs, message.outputs.size(), "output"));
  for (size_t i = 0; i < message.inputs.size(); ++i) {
    const Signature::Operand& slot = SlotOf(signature.inputs, i);
    const bool omitted = i >= node.inputs.size() || node.inputs[i] == kNoTensor;
    if (omitted && (!slot.optional || slot.variadic))
      return Omitted("input", i, slot);
  }
  for (size_t i = 0; i < message.outputs.size(); ++i) {
    const Signature::Operand& slot = SlotOf(signature.outputs, i);
    if (message.outputs[i].empty() && !slot.optional && !slot.variadic)
      return Omitted("output", i, slot);
  }
  return absl::OkStatus();
}

absl::Status BindTypes(const Node& node, const Signature& signature,
                       Scope& scope) {
  return TypeBinder(node, signature, scope).Run();
}

absl::Status CheckOutputTypes(const Node& node, const Signature& signature,
                              const Scope& scope) {
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const Signature::Operand& slot = SlotOf(signature.outputs, i);
    const DataType type = scope.tensor(node.outputs[i]).dtype;
    if (type == DataType::kUnknown || slot.types.contains(type)) continue;
    return Fault(node.rule,
                 "%s would be %s, but in this opset output %s must be %s",
                 TensorLabel(scope.subgraph(), node.outputs[i]), TypeName(type),
                 std::string(slot.name), slot.types.ToString());
  }
  return absl::OkStatus();
}

}  // namespace assay::onnx
