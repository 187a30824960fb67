#include "validator/ir/attributes/control_flow.h"

#include <utility>
#include <vector>

#include "base/text.h"
#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

absl::StatusOr<TensorId> ReadConstant(NodeReader& reader,
                                      std::string_view name) {
  if (name == "value_int")
    return reader.IntAsOperand(name, reader.WideInt(name));
  if (name == "value_ints")
    return reader.IntsAsOperand(name, reader.WideInts(name));
  if (name == "value_float")
    return reader.FloatAsOperand(name, reader.Float(name));
  if (name == "value_floats")
    return reader.FloatsAsOperand(name, reader.Floats(name));
  if (name == "value" || name == "sparse_value")
    return reader.TensorAsOperand(name);
  const bool is_list = name == "value_strings";
  const std::vector<std::string_view> texts =
      is_list ? reader.Texts(name) : std::vector{reader.Text(name)};
  return reader.AsOperand(name, DataType::kString,
                          is_list ? Extents{std::ssize(texts)} : Extents(),
                          std::as_bytes(std::span(texts)));
}

absl::Status ImportConstant(NodeReader& reader, Node& node) {
  std::vector<std::string_view> names = {
      "value",       "sparse_value", "value_int",    "value_ints",
      "value_float", "value_floats", "value_string", "value_strings"};
  std::erase_if(names,
                [&](std::string_view name) { return !reader.Has(name); });
  if (names.size() != 1)
    return Fault(node.rule, "it has %d values but must have exactly one",
                 names.size());
  ASSIGN_OR_RETURN(node.inputs.emplace_back(), ReadConstant(reader, names[0]));
  return absl::OkStatus();
}

// Both optional operators also take a plain tensor, which is always there.
absl::Status CheckIsTensor(const NodeReader& reader) {
  if (!reader.has_input(0) || reader.input_type(0) != DataType::kVariant)
    return absl::OkStatus();
  return Unsupported("it works on a sequence or an optional value");
}

absl::Status ImportHasElement(NodeReader& reader, Node& node) {
  RETURN_IF_ERROR(CheckIsTensor(reader));
  const std::byte has_element{reader.has_input(0)};
  node.inputs = {
      reader.AsOperand("input", DataType::kBool, {}, {&has_element, 1})};
  return absl::OkStatus();
}

absl::Status ImportGetElement(NodeReader& reader, Node& /*node*/) {
  RETURN_IF_ERROR(CheckIsTensor(reader));
  reader.SetOutputType(0, reader.input_type(0));
  return absl::OkStatus();
}

std::vector<DataType> InputTypes(const NodeReader& reader, const Node& node,
                                 int first) {
  std::vector<DataType> types;
  for (int i = first; i < std::ssize(node.inputs); ++i)
    types.push_back(reader.input_type(i));
  return types;
}

// The node's outputs have the types of its subgraph's, from `first` on.
absl::Status AdoptResultTypes(NodeReader& reader, const Node& node, int callee,
                              const char* role, size_t first) {
  const Subgraph& subgraph = reader.callee(callee);
  if (subgraph.outputs.size() != first + node.outputs.size()) {
    return Fault(node.rule,
                 "it has %d outputs, so its %s must have %d, but has %d",
                 node.outputs.size(), role, first + node.outputs.size(),
                 subgraph.outputs.size());
  }
  for (int i = 0; i < std::ssize(node.outputs); ++i) {
    const DataType type = subgraph.tensors[subgraph.outputs[first + i]].dtype;
    if (type != DataType::kUnknown) reader.SetOutputType(i, type);
  }
  return absl::OkStatus();
}

absl::Status ImportIf(NodeReader& reader, Node& node) {
  RETURN_IF_ERROR(
      reader.ImportGraphs({"then_branch", "else_branch"}, {}).status());
  RETURN_IF_ERROR(AdoptResultTypes(reader, node, 1, "else_branch", 0));
  node.attributes = BranchAttributes{.spares_dead_branch = true};
  return AdoptResultTypes(reader, node, 0, "then_branch", 0);
}

absl::Status ImportLoop(NodeReader& reader, Node& node) {
  if (std::ssize(node.inputs) < kLoopFirstState)
    node.inputs.resize(kLoopFirstState, kNoTensor);
  std::vector<DataType> types = InputTypes(reader, node, kLoopFirstState);
  const int states = static_cast<int>(types.size());
  if (std::ssize(node.outputs) < states) {
    return Fault(node.rule, "it carries %d values but has only %d outputs",
                 states, node.outputs.size());
  }
  types.insert(types.begin(), {DataType::kInt64, DataType::kBool});
  RETURN_IF_ERROR(reader.ImportGraphs({"body"}, types).status());
  const Subgraph& body = reader.callee(0);
  const auto is_vector = [&](int input) {
    return body.tensors[body.inputs[input]].shape.rank() == 1;
  };
  node.attributes =
      LoopAttributes{.states = states,
                     .counter_is_vector = is_vector(kLoopTripCount),
                     .condition_is_vector = is_vector(kLoopCondition)};
  return AdoptResultTypes(reader, node, 0, "body", 1);
}

// One for each of `count` operands, from two lists that may be absent.
absl::StatusOr<std::vector<ScanAxis>> ReadScanAxes(NodeReader& reader,
                                                   const char* axes_name,
                                                   const char* directions_name,
                                                   int64_t count) {
  std::vector<ScanAxis> scanned(count);
  for (const char* name : {axes_name, directions_name}) {
    if (!reader.Has(name)) continue;
    const std::vector<int64_t> values = reader.Ints(name);
    if (std::ssize(values) != count)
      return NodeReader::Fail("attribute %s has %d elements but must have %d",
                              Quote(name), values.size(), count);
    for (int64_t i = 0; i < count; ++i) {
      if (name == axes_name) {
        scanned[i].axis = static_cast<int>(values[i]);
      } else if (values[i] == 0 || values[i] == 1) {
        scanned[i].reverse = values[i] == 1;
      } else {
        return NodeReader::Fail(
            "attribute %s holds %d, but a direction is 0 or 1", Quote(name),
            values[i]);
      }
    }
  }
  return scanned;
}

absl::Status ImportScan(NodeReader& reader, Node& node) {
  ScanAttributes attributes = {.batched = reader.version() < 9};
  if (attributes.batched) {
    if (reader.has_input(0))
      return Unsupported("Assay does not implement its input sequence_lens");
    node.inputs.erase(node.inputs.begin());
  }
  const int64_t scanned = reader.Int("num_scan_inputs");
  if (scanned < 1 || scanned > std::ssize(node.inputs)) {
    return NodeReader::Fail(
        "attribute \"num_scan_inputs\" is %d but must be from 1 to the %d "
        "inputs",
        scanned, node.inputs.size());
  }
  attributes.states = static_cast<int>(std::ssize(node.inputs) - scanned);
  if (std::ssize(node.outputs) < attributes.states) {
    return Fault(node.rule, "it carries %d states but has only %d outputs",
                 attributes.states, node.outputs.size());
  }
  ASSIGN_OR_RETURN(
      attributes.inputs,
      ReadScanAxes(reader, "scan_input_axes",
                   attributes.batched ? "directions" : "scan_input_directions",
                   scanned));
  ASSIGN_OR_RETURN(
      attributes.outputs,
      ReadScanAxes(reader, "scan_output_axes", "scan_output_directions",
                   std::ssize(node.outputs) - attributes.states));
  node.attributes = std::move(attributes);
  RETURN_IF_ERROR(
      reader.ImportGraphs({"body"}, InputTypes(reader, node, 0)).status());
  return AdoptResultTypes(reader, node, 0, "body", 0);
}

constexpr OperatorRow kRows[] = {
    {"Constant", OpKind::kIdentity, Rule::kConstant, ImportConstant},
    {"Identity", OpKind::kIdentity, Rule::kOnnxNodeSchema},
    {"OptionalHasElement", OpKind::kIdentity, Rule::kOnnxNodeSchema,
     ImportHasElement},
    {"OptionalGetElement", OpKind::kIdentity, Rule::kOnnxNodeSchema,
     ImportGetElement},
    {"If", OpKind::kIf, Rule::kFlowIfSignature, ImportIf},
    {"Loop", OpKind::kLoop, Rule::kFlowLoopSignature, ImportLoop},
    {"Scan", OpKind::kScan, Rule::kFlowLoopSignature, ImportScan},
};

}  // namespace

std::span<const OperatorRow> ControlFlowRows() { return kRows; }

}  // namespace assay::onnx
