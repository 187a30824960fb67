#include "validator/formats/tflite/operator_importer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "validator/formats/tflite/builtins.h"
#include "validator/formats/tflite/operator_reader.h"

namespace assay::tflite {
namespace {

constexpr int kCustomCode = 32;
// What the 8-bit field holds when the code is in the 32-bit one.
constexpr int kPlaceholderCode = 127;
// TFLite gains a few operators a year. A code further ahead than this is
// damage.
constexpr int kNewerCodes = 32;

absl::StatusOr<const OperatorRow*> FindCustomRow(const Origin& origin,
                                                 uint32_t index) {
  if (origin.type.empty())
    return Fault(Rule::kTfliteOpcode,
                 "operator code %d is custom but has no name", index);
  const bool is_builtin = std::ranges::any_of(
      AllBuiltins(),
      [&](const Builtin& builtin) { return origin.type == builtin.name; });
  const OperatorRow* row =
      is_builtin || origin.version != 1 ? nullptr : FindRow(origin.type);
  if (row != nullptr) return row;
  return Unsupported(origin.type.starts_with("Flex")
                         ? "it is a Flex operator, which needs TensorFlow"
                         : "it is a custom operator");
}

absl::StatusOr<const OperatorRow*> FindBuiltinRow(int code, int version,
                                                  uint32_t index) {
  const int64_t known = std::ssize(AllBuiltins());
  if (code < 0 || code == kPlaceholderCode || code >= known + kNewerCodes) {
    return Fault(Rule::kTfliteOpcode,
                 "operator code %d is builtin %d, which is no operator; "
                 "TFLite's run from 0 to %d",
                 index, code, known - 1);
  }
  if (code >= known)
    return Unsupported(absl::StrCat("builtin ", code,
                                    " is newer than those that Assay knows"));
  const Builtin& builtin = AllBuiltins()[code];
  if (version < 1) {
    return Fault(
        Rule::kTfliteOpcode,
        "operator code %d (%s) has version %d, but versions start at 1", index,
        builtin.name, version);
  }
  if (builtin.newest_version == 0)
    return Unsupported("neither Assay nor LiteRT has a kernel for it");
  if (version > builtin.newest_version) {
    return Unsupported(absl::StrCat("its version is ", version,
                                    ", and Assay knows up to ",
                                    builtin.newest_version));
  }
  const OperatorRow* row = FindRow(builtin.name);
  if (row == nullptr) return Unsupported("Assay lacks this builtin");
  return row;
}

absl::Status CheckArity(const OperatorRow& row, Arity arity, size_t count,
                        const char* role) {
  if (count >= arity.least && count <= arity.most) return absl::OkStatus();
  std::string takes = absl::StrCat(arity.least);
  if (arity.most == Arity::kAny) {
    takes += " or more";
  } else if (arity.most != arity.least) {
    absl::StrAppend(&takes, " to ", arity.most);
  }
  return Fault(row.rule, "it has %d %s%s but takes %s", count, role,
               count == 1 ? "" : "s", takes);
}

// `row` is null for an unknown operator, which may leave out any operand.
absl::Status CheckOperands(const Subgraph& subgraph, const Node& node,
                           const OperatorRow* row) {
  if (row != nullptr) {
    RETURN_IF_ERROR(CheckArity(*row, row->inputs, node.inputs.size(), "input"));
    RETURN_IF_ERROR(
        CheckArity(*row, row->outputs, node.outputs.size(), "output"));
  }
  const auto check = [&](const std::vector<TensorId>& ids, const char* role,
                         uint64_t optional) {
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] == kNoTensor &&
          (row == nullptr || (i < 64 && (optional >> i & 1) != 0)))
        continue;
      RETURN_IF_ERROR(CheckTensorIndex(subgraph, ids[i], role, i));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(
      check(node.inputs, "input", row == nullptr ? 0 : row->optional_inputs));
  RETURN_IF_ERROR(check(node.outputs, "output", 0));
  return check(node.intermediates, "intermediate", 0);
}

// LiteRT's other kernels would read the stored elements as if they were all
// there.
absl::Status CheckSparseInputs(const Subgraph& subgraph, const Node& node) {
  if (node.kind == OpKind::kIdentity || node.kind == OpKind::kLstm)
    return absl::OkStatus();
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const TensorId id = node.inputs[i];
    if (id == kNoTensor || !subgraph.tensors[id].sparsity ||
        (node.kind == OpKind::kFullyConnected && i == 1))
      continue;
    return Fault(Rule::kTfliteSparsity,
                 "%s is sparse, but this operator needs it to pass through "
                 "DENSIFY first",
                 TensorLabel(subgraph, id));
  }
  return absl::OkStatus();
}

absl::Status CheckSupported(const Node& node,
                            const UnsupportedTensors& unsupported) {
  for (const auto* ids : {&node.inputs, &node.outputs}) {
    for (const TensorId id : *ids) {
      if (const auto found = unsupported.find(id); found != unsupported.end())
        return Unsupported(found->second);
    }
  }
  return absl::OkStatus();
}

// Leaves the node with only what later passes can follow.
void MakeOpaque(const Subgraph& subgraph, Node& node) {
  const auto missing = [&](TensorId id) {
    return id < 0 || id >= std::ssize(subgraph.tensors);
  };
  std::ranges::replace_if(node.inputs, missing, kNoTensor);
  std::erase_if(node.outputs, missing);
  std::erase_if(node.intermediates, missing);
  node.kind = OpKind::kOpaque;
  node.subgraphs.clear();
}

// LiteRT lets RESHAPE name a shape operand that has no axes and never gets a
// value. Only the whole subgraph tells it from a result of unknown rank.
void DropUnwrittenShapes(Subgraph& subgraph) {
  std::vector<bool> written(subgraph.tensors.size());
  for (const TensorId id : subgraph.inputs) written[id] = true;
  for (const Node& node : subgraph.nodes) {
    for (const TensorId id : node.outputs) written[id] = true;
  }
  for (Node& node : subgraph.nodes) {
    if (node.kind == OpKind::kReshape && node.inputs.size() == 2 &&
        !written[node.inputs[1]] &&
        subgraph.tensors[node.inputs[1]].stated_extents.empty()) {
      node.inputs.pop_back();
    }
  }
}

}  // namespace

OperatorImporter::OperatorImporter(File& file, Findings& findings)
    : file_(file), findings_(findings) {
  for (uint32_t i = 0; i < SizeOf(file.model().operator_codes()); ++i) {
    codes_.push_back(Resolve(*file.model().operator_codes()->Get(i), i));
  }
}

OperatorImporter::Code OperatorImporter::Resolve(const fb::OperatorCode& source,
                                                 uint32_t index) {
  constexpr size_t kLongestName = 128;
  const int number = std::max<int>(source.narrow_code(), source.code());
  Origin origin = {.type = "UNKNOWN",
                   .version = source.version(),
                   .custom = number == kCustomCode};
  if (origin.custom) {
    origin.type = TextOf(source.custom_code()).substr(0, kLongestName);
  } else if (number >= 0 && number < std::ssize(AllBuiltins())) {
    origin.type = AllBuiltins()[number].name;
  }
  const absl::StatusOr<const OperatorRow*> row =
      origin.custom ? FindCustomRow(origin, index)
                    : FindBuiltinRow(number, origin.version, index);
  return {
      .origin = origin, .row = row.value_or(nullptr), .status = row.status()};
}

void OperatorImporter::Import(int32_t index,
                              const UnsupportedTensors& unsupported,
                              Subgraph& subgraph) {
  const auto* operators = file_.model().subgraphs()->Get(index)->operators();
  subgraph.nodes.resize(SizeOf(operators));
  for (int32_t i = 0; i < std::ssize(subgraph.nodes) && !file_.exhausted();
       ++i) {
    Node& node = subgraph.nodes[i];
    node.rule = Rule::kUnchecked;
    const absl::Status status =
        ImportNode(*operators->Get(i), unsupported, subgraph, node);
    node.origin.index = i;
    if (status.ok() && !node.faulty) continue;
    MakeOpaque(subgraph, node);
    if (absl::IsUnimplemented(status)) {
      node.attributes = OpaqueAttributes{std::string(status.message())};
    } else {
      node.faulty = true;
      findings_.Check(status, {index, i});
    }
  }
  if (!subgraph.incomplete) DropUnwrittenShapes(subgraph);
}

absl::Status OperatorImporter::ImportNode(const fb::Operator& op,
                                          const UnsupportedTensors& unsupported,
                                          Subgraph& subgraph, Node& node) {
  ASSIGN_OR_RETURN(node.inputs, file_.Copy<TensorId>(op.inputs()));
  ASSIGN_OR_RETURN(node.outputs, file_.Copy<TensorId>(op.outputs()));
  ASSIGN_OR_RETURN(node.intermediates,
                   file_.Copy<TensorId>(op.intermediates()));
  if (op.code_index() >= codes_.size()) {
    node.origin.type = "UNKNOWN";
    return Fault(Rule::kTfliteOpcode,
                 "it has operator code %d, but the file has %d codes",
                 op.code_index(), codes_.size());
  }
  Code& code = codes_[op.code_index()];
  node.origin = code.origin;
  const bool first_use = !std::exchange(code.used, true);
  if (RuleOf(code.status)) {
    node.faulty = true;
    return first_use ? code.status : absl::OkStatus();
  }
  if (absl::Status fault = CheckOperands(subgraph, node, code.row);
      !fault.ok()) {
    subgraph.incomplete = true;
    return fault;
  }
  ByteSpan custom_options = BytesOf(op.custom_options());
  if (op.custom_options_offset() > 1) {
    ASSIGN_OR_RETURN(
        custom_options,
        file_.Range(op.custom_options_offset(), op.custom_options_size(),
                    "its block of custom options"));
  }
  RETURN_IF_ERROR(code.status);
  RETURN_IF_ERROR(CheckSupported(node, unsupported));

  node.kind = code.row->kind;
  node.rule = code.row->rule;
  node.limits = code.row->limits;
  if (code.row->import != nullptr) {
    if (code.origin.custom)
      RETURN_IF_ERROR(file_.Charge(std::ssize(custom_options)));
    OperatorReader reader(file_, op, subgraph, custom_options);
    RETURN_IF_ERROR(code.row->import(reader, node));
  }
  return CheckSparseInputs(subgraph, node);
}

void OperatorImporter::CheckUnusedCodes() {
  for (const Code& code : codes_) {
    if (!code.used && RuleOf(code.status)) findings_.Check(code.status);
  }
}

}  // namespace assay::tflite
