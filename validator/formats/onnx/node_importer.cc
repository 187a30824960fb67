#include "validator/formats/onnx/node_importer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "validator/formats/onnx/already_reported.h"
#include "validator/formats/onnx/graph_importer.h"
#include "validator/formats/onnx/operand_types.h"
#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

constexpr TypeSet kUnrunnableTypes = {DataType::kFloat6E2M3,
                                      DataType::kFloat6E3M2};

// What importing the node copies or hashes.
int64_t WeightOf(const NodeMessage& message,
                 const ResolvedAttributes& attributes) {
  size_t bytes =
      message.type.size() + message.domain.size() + message.overload.size();
  for (const auto* names : {&message.inputs, &message.outputs}) {
    for (const std::string_view name : *names)
      bytes += sizeof(TensorId) + name.size();
  }
  for (const Attribute& attribute : message.attributes)
    bytes += 1 + attribute.name.size() + attribute.reference.size();
  for (const Attribute* value : attributes.values) {
    bytes += std::span(value->ints).size_bytes() +
             std::span(value->floats).size_bytes();
    for (const std::string_view text : value->strings)
      bytes += sizeof(text) + text.size();
  }
  return static_cast<int64_t>(bytes);
}

class NodeImporter {
 public:
  NodeImporter(const NodeMessage& message, int32_t position, Scope& scope)
      : message_(message), scope_(scope), model_(scope.model()) {
    node_.rule = Rule::kOnnxNodeSchema;
    node_.typed_by_schema = true;
    node_.origin = {.index = position,
                    .type = message.type,
                    .custom = !message.domain.empty(),
                    .name = message.name};
    if (scope.is_call()) {
      constexpr size_t kLongestName = 64;
      node_.origin.index = scope.call()->index;
      node_.origin.name = model_.Keep(absl::StrCat(
          "operator ", position, " of ",
          std::string(scope.call()->function.name.substr(0, kLongestName))));
    }
  }

  void Run() && {
    FindInputs();
    const Functions::Function* function = model_.functions().Find(message_);
    absl::Status status = ReadAttributes();
    if (status.ok() && function != nullptr) {
      status = CheckCall(*function);
      if (status.ok() && faults_.empty()) return WriteOut(*function->message);
    }
    for (const std::string_view name : message_.outputs)
      results_.push_back(scope_.Add({}, name));
    node_.outputs = results_;
    if (status.ok() && function == nullptr) status = Import();
    if (absl::IsUnimplemented(status)) {
      MakeOpaque(std::string(status.message()));
    } else if (!status.ok()) {
      faults_.push_back({std::move(status)});
    }
    // A constant result takes its node's place.
    const bool has_node = !is_constant_ || !faults_.empty();
    DefineOutputs();
    Finish(has_node);
  }

 private:
  struct NodeFault {
    absl::Status status;
    TensorId tensor = kNoTensor;
  };

  void FindInputs() {
    for (const std::string_view name : message_.inputs) {
      std::optional<TensorId> id = name.empty() ? kNoTensor : scope_.Find(name);
      if (!id) {
        absl::Status fault = scope_.Missing(name, "it reads", id.emplace());
        faults_.push_back({std::move(fault), *id});
      }
      node_.inputs.push_back(*id);
    }
    while (!node_.inputs.empty() && node_.inputs.back() == kNoTensor)
      node_.inputs.pop_back();
    operands_ = node_.inputs;
  }

  absl::Status ReadAttributes() {
    const Call* call = scope_.call();
    absl::Status status = CheckAttributes(message_.attributes, call != nullptr);
    if (status.ok())
      attributes_ = Resolve(message_.attributes,
                            call == nullptr ? nullptr : &call->attributes);
    model_.CountCopy(WeightOf(message_, attributes_));
    return status;
  }

  absl::Status CheckCall(const Functions::Function& function) const {
    if (function.faulty) return AlreadyReported();
    const FunctionMessage& callee = *function.message;
    if (message_.inputs.size() > callee.inputs.size() ||
        message_.outputs.size() > callee.outputs.size()) {
      return Fault(Rule::kOnnxFunction,
                   "it has %d inputs and %d outputs, but its function has only "
                   "%d and %d",
                   message_.inputs.size(), message_.outputs.size(),
                   callee.inputs.size(), callee.outputs.size());
    }
    // Such a graph reads the caller's names, not those where it is used.
    if (HasGraphs()) return Unsupported("it passes a graph to its function");
    return absl::OkStatus();
  }

  void WriteOut(const FunctionMessage& function) {
    Call call = {.function = function, .index = node_.origin.index};
    for (const Attribute& value : function.defaults) {
      model_.CountCopy(sizeof(&value) + std::ssize(value.name));
      if (value.graphs.empty()) call.attributes[value.name] = &value;
    }
    for (size_t i = 0; i < attributes_.names.size(); ++i)
      call.attributes[attributes_.names[i]] = attributes_.values[i];
    const TensorId first_own =
        static_cast<TensorId>(scope_.subgraph().tensors.size());
    Scope body(scope_, call);
    for (size_t i = 0; i < function.inputs.size(); ++i) {
      model_.CountCopy(sizeof(TensorId) + std::ssize(function.inputs[i]));
      body.Bind(function.inputs[i],
                i < node_.inputs.size() ? node_.inputs[i] : kNoTensor);
    }
    ImportNodes(function.nodes, body);
    for (size_t i = 0; i < message_.outputs.size(); ++i) {
      TensorId id = body.FindOwn(function.outputs[i]).value_or(kNoTensor);
      if (id == kNoTensor)
        faults_.push_back(
            {body.Missing(function.outputs[i], "its function yields", id)});
      if (id >= first_own && !message_.outputs[i].empty())
        scope_.tensor(id).name = message_.outputs[i];
      results_.push_back(id);
    }
    DefineOutputs();
    Finish(/*has_node=*/false);
  }

  absl::Status Import() {
    if (message_.type.empty())
      return Fault(Rule::kOnnxNodeSchema, "it has no operator type");
    if (message_.inputs.empty() && message_.outputs.empty())
      return Fault(Rule::kOnnxNodeSchema,
                   "it has neither an input nor an output");
    std::span<const OpsetImport> wanted;
    if (scope_.call() != nullptr) wanted = scope_.call()->function.opsets;
    model_.CountCopy(std::ssize(wanted));
    ASSIGN_OR_RETURN(const Signature* signature,
                     model_.opsets().Find(message_, wanted, warnings_));
    const OperatorRow* row =
        message_.domain.empty() ? FindRow(message_.type) : nullptr;
    node_.origin.version = signature->version;
    if (row != nullptr) node_.rule = row->rule;

    RETURN_IF_ERROR(CheckArity(message_, node_, *signature));
    DropOmittedOutputs(*signature);
    RETURN_IF_ERROR(BindTypes(node_, *signature, scope_));
    RETURN_IF_ERROR(CheckAttributes(attributes_, *signature));
    if (!message_.domain.empty())
      return Unsupported("it is in the domain " + Quote(message_.domain));
    if (row == nullptr)
      return Unsupported(
          HasOperandOf({DataType::kVariant})
              ? "it works on a sequence, a map or an optional value"
              : "Assay has no kernel for it");
    RETURN_IF_ERROR(ImportByRow(*row));
    // Exporters wrote constants of any type when the signature had only floats.
    return is_constant_ ? absl::OkStatus()
                        : CheckOutputTypes(node_, *signature, scope_);
  }

  void DropOmittedOutputs(const Signature& signature) {
    if (signature.outputs.back().variadic) return;
    while (!node_.outputs.empty() &&
           message_.outputs[node_.outputs.size() - 1].empty()) {
      node_.intermediates.push_back(node_.outputs.back());
      node_.outputs.pop_back();
    }
  }

  absl::Status ImportByRow(const OperatorRow& row) {
    // Control flow only hands its operands on, and its graphs have to be
    // checked.
    const bool has_graphs = HasGraphs();
    for (const TensorId id : node_.inputs) {
      if (id == kNoTensor || has_graphs) continue;
      if (scope_.tensor(id).faulty) return AlreadyReported();
      if (scope_.tensor(id).dtype == DataType::kUnknown) return Unsupported("");
    }
    node_.kind = row.kind;
    NodeReader reader(scope_, node_, attributes_.values, attributes_.names);
    const absl::Status status =
        row.import == nullptr ? absl::OkStatus() : row.import(reader, node_);
    RETURN_IF_ERROR(reader.status());
    RETURN_IF_ERROR(status);
    RETURN_IF_ERROR(reader.CheckAllRead());
    if (HasOperandOf(kUnrunnableTypes))
      return Unsupported("it works on a float6 type");
    if (row.rule == Rule::kConstant) AdoptConstant();
    if (message_.type == "Identity" &&
        scope_.tensor(node_.inputs[0]).is_constant())
      AliasConstant();
    return absl::OkStatus();
  }

  // The row has made the node a copy of its value.
  void AdoptConstant() {
    const Tensor& value = scope_.tensor(node_.inputs[0]);
    Tensor& result = scope_.tensor(node_.outputs[0]);
    const std::string_view name = result.name;
    result = value;
    result.name = name;
    result.naming = Naming::kName;
    scope_.subgraph().tensors.pop_back();
    node_.inputs.clear();
    is_constant_ = true;
  }

  // Exporters share equal weights in this way, and they stay weights.
  void AliasConstant() {
    scope_.subgraph().tensors.pop_back();
    results_ = node_.outputs = node_.inputs;
    is_constant_ = true;
  }

  bool HasGraphs() const {
    return std::ranges::any_of(attributes_.values, [](const Attribute* value) {
      return !value->graphs.empty();
    });
  }

  bool HasOperandOf(TypeSet types) const {
    const auto is_one = [&](TensorId id) {
      return id != kNoTensor && types.contains(scope_.tensor(id).dtype);
    };
    return std::ranges::any_of(node_.inputs, is_one) ||
           std::ranges::any_of(node_.outputs, is_one);
  }

  void MakeOpaque(std::string reason) {
    node_.kind = OpKind::kOpaque;
    node_.attributes = OpaqueAttributes{std::move(reason)};
    if (!node_.subgraphs.empty()) return;
    std::vector<NestedGraph> graphs;
    for (size_t i = 0; i < attributes_.values.size(); ++i) {
      const Attribute& value = *attributes_.values[i];
      for (const GraphMessage& graph : value.graphs)
        graphs.push_back({attributes_.names[i], graph});
      for (const TensorMessage& tensor : value.tensors) {
        if (const absl::Status status = model_.tensors().Read(tensor).status();
            !status.ok())
          faults_.push_back({WithContext(
              status, "attribute " + Quote(attributes_.names[i]))});
      }
    }
    if (absl::Status status =
            ImportNestedGraphs(graphs, std::nullopt, scope_, node_).status();
        !status.ok())
      faults_.push_back({std::move(status)});
  }

  void DefineOutputs() {
    const bool failed = !faults_.empty();
    for (size_t i = 0; i < results_.size(); ++i) {
      const TensorId id = results_[i];
      // What a failed operator yields has whichever type its readers need.
      if (failed && !scope_.tensor(id).is_constant())
        scope_.tensor(id).dtype = DataType::kUnknown;
      absl::Status status = scope_.Define(message_.outputs[i], id);
      if (status.ok()) status = ApplyDeclaration(message_.outputs[i], id);
      if (!status.ok()) faults_.push_back({std::move(status), id});
    }
  }

  absl::Status ApplyDeclaration(std::string_view name, TensorId id) {
    const ValueInfo* info = name.empty() ? nullptr : scope_.Declaration(name);
    if (info == nullptr) return absl::OkStatus();
    const absl::StatusOr<Tensor> declared = model_.tensors().Read(*info);
    RETURN_IF_ERROR(AboutTensor(declared.status(), scope_.subgraph(), id));
    Tensor& tensor = scope_.tensor(id);
    if (tensor.dtype != DataType::kUnknown && tensor.dtype != declared->dtype) {
      const DataType found = tensor.dtype;
      if (!tensor.is_constant()) tensor.dtype = DataType::kUnknown;
      scope_.BlameType(id);
      return Fault(Rule::kOnnxValueInfo,
                   "%s is declared as %s but comes out as %s",
                   TensorLabel(scope_.subgraph(), id),
                   TypeName(declared->dtype), TypeName(found));
    }
    tensor.dtype = declared->dtype;
    // A function may yield one of its inputs, which keeps the shape that it
    // has.
    if (!tensor.is_constant() && tensor.name.data() == name.data())
      tensor.shape = declared->shape;
    return absl::OkStatus();
  }

  // A finding needs a node to point at, so there is one for it in any case.
  void Finish(bool has_node) {
    for (const NodeFault& fault : faults_)
      model_.Check(fault.status, scope_.Here(fault.tensor));
    if (!has_node && faults_.empty()) {
      for (const absl::Status& warning : warnings_)
        model_.findings().Warn(warning, {scope_.index()});
      return;
    }
    for (const absl::Status& warning : warnings_)
      model_.findings().Warn(warning, scope_.Here());
    if (!has_node) node_.outputs.clear();
    node_.faulty = !faults_.empty();
    if (node_.faulty) node_.kind = OpKind::kOpaque;
    // What the row has no use for is still no leftover in the file.
    if (node_.inputs != operands_)
      std::ranges::remove_copy(
          operands_, std::back_inserter(node_.intermediates), kNoTensor);
    scope_.subgraph().nodes.push_back(std::move(node_));
  }

  const NodeMessage& message_;
  Scope& scope_;
  ModelContext& model_;
  Node node_;
  ResolvedAttributes attributes_;
  // The file's inputs and outputs.
  std::vector<TensorId> operands_;
  std::vector<TensorId> results_;
  bool is_constant_ = false;
  std::vector<NodeFault> faults_;
  std::vector<absl::Status> warnings_;
};

}  // namespace

void ImportNodes(const std::vector<NodeMessage>& nodes, Scope& scope) {
  const std::vector<int32_t>& order = scope.model().order().Of(nodes);
  const int64_t errors_before =
      scope.model().findings().count(Severity::kError);
  for (const int32_t position : order) {
    if (scope.model().exhausted()) return;
    NodeImporter(nodes[position], position, scope).Run();
  }
  // A cycle or a wrong name disturbs the order too, and has its own finding.
  const auto early = std::ranges::is_sorted_until(order);
  if (early == order.end() ||
      scope.model().findings().count(Severity::kError) > errors_before)
    return;
  scope.model().findings().Warn(
      Fault(Rule::kOnnxTopologicalOrder,
            "operator %d needs the result of operator %d, which comes later; "
            "Assay has sorted them",
            *early, early[-1]),
      {scope.index()});
}

}  // namespace assay::onnx
