#include "validator/ir/attributes/control_flow.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

absl::Status ImportIf(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const fb::If* options,
                   reader.Options<fb::If>(fb::Options::If));
  node.subgraphs = {options->then_subgraph(), options->else_subgraph()};
  return absl::OkStatus();
}

absl::Status ImportCase(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const fb::Case* options,
                   reader.Options<fb::Case>(fb::MoreOptions::Case));
  ASSIGN_OR_RETURN(node.subgraphs, reader.Copy<int32_t>(options->subgraphs()));
  return absl::OkStatus();
}

absl::Status ImportWhile(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const fb::While* options,
                   reader.Options<fb::While>(fb::Options::While));
  node.subgraphs = {options->condition_subgraph(), options->body_subgraph()};
  return absl::OkStatus();
}

absl::Status ImportComposite(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const fb::Composite* options,
                   reader.Options<fb::Composite>(fb::MoreOptions::Composite));
  node.subgraphs = {options->subgraph()};
  return absl::OkStatus();
}

absl::Status ImportCallOnce(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const fb::CallOnce* options,
                   reader.Options<fb::CallOnce>(fb::Options::CallOnce));
  node.subgraphs = {options->subgraph()};
  return absl::OkStatus();
}

absl::Status ImportVarHandle(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const fb::VarHandle* options,
                   reader.Options<fb::VarHandle>(fb::Options::VarHandle));
  ASSIGN_OR_RETURN(const int32_t id,
                   reader.VariableId(options->container(), options->name()));
  node.attributes = VariableAttributes{id};
  return absl::OkStatus();
}

absl::Status ImportDensify(OperatorReader& reader, Node& node) {
  const Tensor& input = reader.tensor(node.inputs[0]);
  if (input.sparsity || input.faulty) return absl::OkStatus();
  return Fault(Rule::kDensify,
               "tensor %d is dense, but must be a sparse constant",
               node.inputs[0]);
}

constexpr Arity kAnyCount = {0, Arity::kAny};
constexpr Arity kOneOrMore = {1, Arity::kAny};

constexpr OperatorRow kRows[] = {
    {"IF", OpKind::kIf, Rule::kFlowIfSignature, kOneOrMore, kAnyCount,
     ImportIf},
    {"STABLEHLO_CASE", OpKind::kCase, Rule::kFlowIfSignature, kOneOrMore,
     kAnyCount, ImportCase},
    {"WHILE", OpKind::kWhile, Rule::kFlowWhileSignature, kAnyCount, kAnyCount,
     ImportWhile},
    {"STABLEHLO_COMPOSITE", OpKind::kCall, Rule::kFlowCallSignature, kAnyCount,
     kAnyCount, ImportComposite},
    {"CALL_ONCE", OpKind::kCallOnce, Rule::kFlowCallSignature, 0, 0,
     ImportCallOnce},
    {"VAR_HANDLE", OpKind::kVariableHandle, Rule::kVariable, 0, 1,
     ImportVarHandle},
    {"READ_VARIABLE", OpKind::kReadVariable, Rule::kVariable, 1, 1},
    {"ASSIGN_VARIABLE", OpKind::kAssignVariable, Rule::kVariable, 2, 0},
    {"DENSIFY",
     OpKind::kIdentity,
     Rule::kDensify,
     1,
     1,
     ImportDensify,
     {.types = {DataType::kFloat32, DataType::kFloat16, DataType::kInt8}}},
};

}  // namespace

std::span<const OperatorRow> ControlFlowRows() { return kRows; }

}  // namespace assay::tflite
