#include "validator/formats/onnx/scope.h"

#include <utility>

#include "base/text.h"
#include "validator/formats/onnx/already_reported.h"
#include "validator/report/fault.h"

namespace assay::onnx {

Scope::Scope(ModelContext& model, const GraphMessage& graph, Scope* outer)
    : model_(model),
      nodes_(graph.nodes),
      outer_(outer),
      call_(outer == nullptr ? nullptr : outer->call_),
      index_(static_cast<int32_t>(model.subgraphs().size())),
      depth_(outer == nullptr ? 0 : outer->depth_ + 1) {
  model.subgraphs().emplace_back();
  model.CountCopy(sizeof(Subgraph));
  for (const auto* infos : {&graph.annotations, &graph.outputs}) {
    for (const ValueInfo& info : *infos) {
      model.CountCopy(sizeof(&info) + std::ssize(info.name));
      if (info.kind != ValueInfo::Kind::kUntyped)
        declarations_[info.name] = &info;
    }
  }
}

Scope::Scope(Scope& caller, const Call& call)
    : model_(caller.model_),
      nodes_(call.function.nodes),
      call_(&call),
      is_call_(true),
      index_(caller.index_),
      depth_(caller.depth_) {}

TensorId Scope::Add(Tensor tensor, std::string_view name) {
  model_.CountTensor();
  model_.CountCopy(std::ssize(name));
  tensor.name = name;
  if (tensor.naming == Naming::kIndex) tensor.naming = Naming::kName;
  subgraph().tensors.push_back(std::move(tensor));
  return static_cast<TensorId>(subgraph().tensors.size() - 1);
}

absl::Status Scope::Define(std::string_view name, TensorId id) {
  if (name.empty() || (!Sees(name) && Bind(name, id))) return absl::OkStatus();
  ++misnamed_;
  const std::optional<TensorId> own = FindOwn(name);
  // Either of the two may be the one that readers mean.
  if (own.value_or(kNoTensor) != kNoTensor) {
    names_[name] = Add({.faulty = true}, name);
  } else {
    names_[name] = id;
  }
  return Fault(Rule::kOnnxSsa, "it writes %s, which %s defined already",
               Quote(name), own ? "is" : "an outer graph has");
}

std::optional<TensorId> Scope::FindOwn(std::string_view name) const {
  const auto found = names_.find(name);
  if (found == names_.end()) return std::nullopt;
  return found->second;
}

std::optional<TensorId> Scope::Find(std::string_view name) {
  if (const std::optional<TensorId> own = FindOwn(name)) return own;
  if (const auto found = borrowed_.find(name); found != borrowed_.end())
    return found->second;
  const std::optional<TensorId> outer =
      outer_ == nullptr ? std::nullopt : outer_->Find(name);
  if (outer.value_or(kNoTensor) == kNoTensor) return outer;
  const Tensor& source = outer_->tensor(*outer);
  const TensorId inner =
      Add(source.is_constant()
              ? source
              : Tensor{.dtype = source.dtype, .faulty = source.faulty},
          name);
  captures_.push_back({*outer, inner});
  return borrowed_[name] = inner;
}

absl::Status Scope::Missing(std::string_view name, const std::string& reader,
                            TensorId& id) {
  const bool only_outside = Sees(name);
  id = borrowed_[name] = Add({.faulty = true}, name);
  if (misnamed_ > 0) {
    --misnamed_;
    return AlreadyReported();
  }
  if (only_outside) {
    return WithHint(
        Fault(Rule::kOnnxTopologicalOrder,
              "%s %s, which only an outer graph defines", reader, Quote(name)),
        "Pass it through an Identity operator.");
  }
  return Fault(
      Rule::kOnnxTopologicalOrder, "%s %s, which %s", reader, Quote(name),
      IsWritten(name) ? "depends on its own result: the graph has a cycle"
                      : "is no input, no initializer and no operator's output");
}

const ValueInfo* Scope::Declaration(std::string_view name) const {
  const auto found = declarations_.find(name);
  return found == declarations_.end() ? nullptr : found->second;
}

bool Scope::Sees(std::string_view name) const {
  return names_.contains(name) || (outer_ != nullptr && outer_->Sees(name));
}

bool Scope::IsWritten(std::string_view name) {
  if (written_.empty()) {
    written_.insert("");
    for (const NodeMessage& node : nodes_)
      written_.insert(node.outputs.begin(), node.outputs.end());
  }
  return (!name.empty() && written_.contains(name)) ||
         (outer_ != nullptr && outer_->IsWritten(name));
}

}  // namespace assay::onnx
