#include "validator/formats/onnx/graph_importer.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/formats/onnx/node_importer.h"
#include "validator/formats/port_names.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

bool SameConstant(const Tensor& a, const Tensor& b) {
  return a.dtype == b.dtype && a.shape == b.shape && !a.sparsity &&
         !b.sparsity && AsText(a.data) == AsText(b.data);
}

class GraphImporter {
 public:
  GraphImporter(const GraphMessage& graph, ModelContext& model, Scope* outer)
      : graph_(graph),
        model_(model),
        scope_(model, graph, outer),
        is_main_(outer == nullptr) {}

  // Fails, with nothing but initializers imported, unless the graph has as many
  // inputs as there are `input_types`.
  absl::Status Run(std::optional<std::span<const DataType>> input_types) {
    if (graph_.name.empty())
      Warn(Fault(Rule::kOnnxNames, "the graph has no name"));
    // Of a nested graph that is given every input, none has its default.
    const bool has_defaults =
        !input_types || input_types->size() != graph_.inputs.size();
    if (!has_defaults) ImportInputs(input_types);
    for (const TensorMessage& tensor : graph_.initializers)
      ImportInitializer(tensor.name, model_.tensors().Read(tensor));
    for (const SparseTensorMessage& sparse : graph_.sparse_initializers)
      ImportInitializer(sparse.values.name, model_.tensors().Read(sparse));
    if (has_defaults) ImportInputs(input_types);
    if (input_types && input_types->size() != inputs_.size()) {
      return absl::InvalidArgumentError(
          absl::StrFormat("has %d inputs but must have %d", inputs_.size(),
                          input_types->size()));
    }
    CheckNodeNames();
    ImportNodes(graph_.nodes, scope_);
    ImportOutputs();
    return absl::OkStatus();
  }

  const Scope& scope() const { return scope_; }
  // Those that are no initializers.
  const std::vector<const ValueInfo*>& inputs() const { return inputs_; }

 private:
  Location At(TensorId id = kNoTensor) const {
    return {scope_.index(), -1, id};
  }
  void Warn(const absl::Status& fault) { model_.findings().Warn(fault, At()); }
  // Messages say "it".
  void CheckTensor(const absl::Status& status, TensorId id) {
    if (!model_.Check(AboutTensor(status, scope_.subgraph(), id), At(id)))
      scope_.tensor(id).faulty = true;
  }

  void ImportInitializer(std::string_view name,
                         const absl::StatusOr<Tensor>& read) {
    if (model_.exhausted()) return;
    if (name.empty())
      return Warn(Fault(Rule::kOnnxNames,
                        "an initializer has no name, so nothing can read it"));
    const std::optional<TensorId> earlier = scope_.FindOwn(name);
    if (!earlier) {
      const TensorId id = scope_.Add(read.value_or(Tensor()), name);
      scope_.Bind(name, id);
      initializers_.insert(id);
      return CheckTensor(read.status(), id);
    }
    if (!initializers_.contains(*earlier)) return;
    if (read.ok() && SameConstant(scope_.tensor(*earlier), *read))
      return Warn(Fault(Rule::kOnnxInitializer, "initializer %s is there twice",
                        Quote(name)));
    CheckTensor(Fault(Rule::kOnnxInitializer,
                      "two different initializers have its name"),
                *earlier);
  }

  void ImportInputs(std::optional<std::span<const DataType>> types) {
    absl::flat_hash_set<std::string_view> names;
    for (const ValueInfo& info : graph_.inputs) {
      if (model_.exhausted()) return;
      const absl::StatusOr<Tensor> declared = model_.tensors().Read(info);
      const bool is_new = names.insert(info.name).second;
      if (const std::optional<TensorId> initializer = scope_.FindOwn(info.name);
          initializer && is_new) {
        CheckTensor(declared.ok()
                        ? CheckDefault(*declared, scope_.tensor(*initializer))
                        : declared.status(),
                    *initializer);
        continue;
      }
      const TensorId id = scope_.Add(declared.value_or(Tensor()), info.name);
      scope_.Bind(info.name, id);
      const DataType given = types && inputs_.size() < types->size()
                                 ? (*types)[inputs_.size()]
                                 : DataType::kUnknown;
      CheckTensor(
          declared.ok() ? SettleInput(id, is_new, given) : declared.status(),
          id);
      scope_.subgraph().inputs.push_back(id);
      inputs_.push_back(&info);
    }
  }

  static absl::Status CheckDefault(const Tensor& declared,
                                   const Tensor& initializer) {
    const bool same_type = declared.dtype == DataType::kUnknown ||
                           declared.dtype == initializer.dtype;
    if (initializer.faulty ||
        (same_type && !ProvablyDiffer(declared.shape, initializer.shape)))
      return absl::OkStatus();
    return Fault(Rule::kOnnxInitializer,
                 "it is an input of %s %s, but its initializer is %s %s",
                 TypeName(declared.dtype), declared.shape,
                 TypeName(initializer.dtype), initializer.shape);
  }

  absl::Status SettleInput(TensorId id, bool is_new, DataType given) {
    Tensor& tensor = scope_.tensor(id);
    if (tensor.name.empty())
      return Fault(Rule::kOnnxNames, "it is input %d, and inputs need names",
                   inputs_.size());
    if (!is_new) return Fault(Rule::kOnnxSsa, "it is listed as an input twice");
    if (tensor.dtype == DataType::kUnknown) {
      tensor.dtype = given;
      if (is_main_)
        return Fault(Rule::kOnnxValueInfo, "it is an input without a type");
    }
    if (given == DataType::kUnknown || given == tensor.dtype)
      return absl::OkStatus();
    return Fault(Rule::kFlowOperandMatch,
                 "it is declared as %s, but its operator passes %s",
                 TypeName(tensor.dtype), TypeName(given));
  }

  // ONNX Runtime refuses these.
  void CheckNodeNames() {
    absl::flat_hash_map<std::string_view, size_t> positions;
    for (size_t i = 0; i < graph_.nodes.size(); ++i) {
      const NodeMessage& node = graph_.nodes[i];
      // It makes initializers of constants before it looks.
      if (node.name.empty() || node.type == "Constant") continue;
      model_.CountCopy(std::ssize(node.name));
      const auto [first, added] = positions.emplace(node.name, i);
      if (!added)
        model_.Check(
            Fault(Rule::kOnnxNames, "operators %d and %d are both named %s",
                  first->second, i, Quote(node.name)),
            At());
    }
  }

  void ImportOutputs() {
    for (const ValueInfo& info : graph_.outputs) {
      if (model_.exhausted()) return;
      const size_t position = scope_.subgraph().outputs.size();
      std::optional<TensorId> id = scope_.FindOwn(info.name);
      if (info.name.empty()) {
        id = scope_.Add({});
        CheckTensor(Fault(Rule::kOnnxNames,
                          "it is output %d, and outputs need names", position),
                    *id);
      } else if (!id) {
        const absl::Status fault = scope_.Missing(
            info.name, absl::StrCat("output ", position, " is"), id.emplace());
        model_.Check(fault, At(*id));
      }
      scope_.subgraph().outputs.push_back(*id);
    }
  }

  const GraphMessage& graph_;
  ModelContext& model_;
  Scope scope_;
  bool is_main_;
  absl::flat_hash_set<TensorId> initializers_;
  std::vector<const ValueInfo*> inputs_;
};

TensorId AddUnusedInput(DataType type, Subgraph& subgraph,
                        ModelContext& model) {
  model.CountTensor();
  subgraph.tensors.push_back({.dtype = type, .naming = Naming::kName});
  return static_cast<TensorId>(subgraph.tensors.size() - 1);
}

void AddPort(const ValueInfo& info, TensorId id, PortNames& names,
             std::vector<Port>& ports) {
  Port& port = ports.emplace_back(Port{names.Unique(info.name), id});
  for (const Dimension& dimension :
       info.shape.value_or(std::vector<Dimension>()))
    port.axis_names.push_back(ToUtf8(dimension.name));
}

absl::Status CheckShapesAreDeclared(const GraphMessage& graph) {
  for (const auto* infos : {&graph.inputs, &graph.outputs}) {
    for (const ValueInfo& info : *infos) {
      if (info.shape || info.kind == ValueInfo::Kind::kOther) continue;
      return Fault(Rule::kOnnxValueInfo, "%s %s is declared without a %s",
                   infos == &graph.inputs ? "input" : "output",
                   Quote(info.name),
                   info.kind == ValueInfo::Kind::kUntyped ? "type" : "shape");
    }
  }
  return absl::OkStatus();
}

}  // namespace

EntryPoint ImportMainGraph(const GraphMessage& graph, ModelContext& model) {
  GraphImporter importer(graph, model, nullptr);
  importer.Run(std::nullopt).IgnoreError();
  if (graph.outputs.empty())
    model.Check(Fault(Rule::kGraphIoList, "the main graph has no outputs"),
                {0});
  if (!model.findings().has_errors())
    model.findings().Warn(CheckShapesAreDeclared(graph), {0});

  const Subgraph& main = importer.scope().subgraph();
  EntryPoint entry;
  PortNames input_names("input");
  for (size_t i = 0; i < main.inputs.size(); ++i)
    AddPort(*importer.inputs()[i], main.inputs[i], input_names, entry.inputs);
  PortNames output_names("output");
  for (size_t i = 0; i < main.outputs.size(); ++i)
    AddPort(graph.outputs[i], main.outputs[i], output_names, entry.outputs);
  return entry;
}

absl::StatusOr<int> ImportNestedGraphs(
    std::span<const NestedGraph> graphs,
    std::optional<std::span<const DataType>> input_types, Scope& outer,
    Node& node) {
  ModelContext& model = outer.model();
  if (!graphs.empty() && outer.depth() >= model.limits().max_nesting) {
    return Fault(Rule::kLimitNesting, "its graphs nest deeper than %s",
                 DescribeLimit(model.limits(), &Limits::max_nesting));
  }
  // Each with the subgraph that reads it.
  std::vector<std::pair<int32_t, Scope::Capture>> captures;
  for (const auto& [attribute, graph] : graphs) {
    GraphImporter importer(graph, model, &outer);
    const Scope& scope = importer.scope();
    scope.subgraph().name =
        model.Keep(absl::StrCat(Escape(attribute), " of ", NodeLabel(node)));
    if (const absl::Status status = importer.Run(input_types); !status.ok()) {
      return Fault(node.rule, "its %s %s", Escape(attribute), status.message());
    }
    node.subgraphs.push_back(scope.index());
    for (const Scope::Capture& capture : scope.captures()) {
      if (scope.tensor(capture.inner).is_constant()) {
        node.intermediates.push_back(capture.outer);
      } else {
        captures.emplace_back(scope.index(), capture);
      }
    }
  }
  for (const auto& [reader, capture] : captures) {
    if (model.exhausted()) break;
    node.inputs.push_back(capture.outer);
    for (const int32_t index : node.subgraphs) {
      Subgraph& subgraph = model.subgraphs()[index];
      subgraph.inputs.push_back(
          index == reader ? capture.inner
                          : AddUnusedInput(outer.tensor(capture.outer).dtype,
                                           subgraph, model));
    }
  }
  return static_cast<int>(captures.size());
}

}  // namespace assay::onnx
