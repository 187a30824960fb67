#include "backends/transforms/editor.h"

#include <algorithm>

#include "validator/ops/infer.h"

namespace assay::transforms {

Editor::Editor(Graph& graph, int32_t subgraph, Folder& folder,
               const BackendChain& backends, const Limits& limits)
    : graph_(graph),
      index_(subgraph),
      subgraph_(graph.subgraphs[subgraph]),
      folder_(folder),
      backends_(backends),
      limits_(limits) {}

void Editor::Sweep(absl::FunctionRef<bool(Editor&, const Node&)> rewrite) {
  std::vector<Node> old = std::exchange(subgraph_.nodes, {});
  states_.assign(subgraph_.tensors.size(), {});
  for (const Node& node : old) CountUses(node.inputs);
  CountUses(subgraph_.outputs);
  for (Node& node : old) Visit(std::move(node), rewrite);
  for (Entry& entry : nodes_) {
    if (!entry.dropped) subgraph_.nodes.push_back(std::move(entry.node));
  }
  nodes_.clear();
  added_.clear();
}

void Editor::Visit(Node node,
                   absl::FunctionRef<bool(Editor&, const Node&)> rewrite) {
  for (TensorId& id : node.inputs) {
    const TensorId stand_in =
        id == kNoTensor ? kNoTensor : states_[id].stand_in;
    if (stand_in == kNoTensor) continue;
    // The view that Forward() left keeps `stand_in` alive until its last use.
    ++states_[stand_in].uses;
    Release({std::exchange(id, stand_in)});
  }
  const size_t first = nodes_.size();
  in_hand_ = &node;
  replacement_ = nullptr;
  if (IsFixed(node) || !rewrite(*this, node)) Append(node);
  for (size_t i = nodes_.size(); i-- > first;) {
    if (!IsUnused(nodes_[i])) continue;
    nodes_[i].dropped = true;
    Release(nodes_[i].node.inputs);
  }
  const int32_t absorbed = Release(node.inputs);
  if (replacement_ != nullptr) {
    Node& heir = node.origin.operators > 0 ? *replacement_ : nodes_.back().node;
    heir.origin.operators += absorbed;
  }
  ++rewrites_;
}

void Editor::CountUses(std::span<const TensorId> ids) {
  for (const TensorId id : ids) {
    if (id != kNoTensor) ++states_[id].uses;
  }
}

void Editor::Append(Node node) {
  CountUses(node.inputs);
  for (const TensorId id : node.outputs)
    states_[id].producer = static_cast<int32_t>(nodes_.size());
  const bool fixed = IsFixed(node);
  nodes_.push_back({std::move(node), fixed});
}

bool Editor::IsUnused(const Entry& entry) const {
  // Asking this after each use of each output must stay linear.
  constexpr size_t kMostOutputs = 16;
  const Node& node = entry.node;
  if (entry.dropped || entry.fixed || node.outputs.empty() ||
      node.outputs.size() > kMostOutputs ||
      std::ranges::any_of(node.outputs,
                          [&](TensorId id) { return states_[id].uses > 0; }))
    return false;
  // A node that can refuse a request must still do so.
  return node.origin.operators == 0 || entry.seen == rewrites_ ||
         NeverFails(node);
}

bool Editor::NeverFails(const Node& node) const {
  if (const Dims* elements = Elements(node.outputs[0]);
      elements != nullptr && node.outputs.size() == 1 &&
      std::ranges::none_of(*elements, &Dim::is_unknown))
    return true;
  if (node.kind == OpKind::kShape) return true;
  if (!NeverFailsOnData(View(node))) return false;
  const bool takes_any_shape =
      node.kind == OpKind::kUnary || node.kind == OpKind::kCast ||
      node.kind == OpKind::kIdentity ||
      (node.kind == OpKind::kTranspose && rank(node.inputs[0]) > 0);
  // An integer that is computed may decide a shape.
  return std::ranges::all_of(node.inputs, [&](TensorId id) {
    return id == kNoTensor || tensor(id).is_constant() ||
           (takes_any_shape && id == node.inputs[0]) ||
           (tensor(id).shape.is_static() && !kIndexTypes.contains(type(id)));
  });
}

int32_t Editor::Release(std::vector<TensorId> ids) {
  int32_t operators = 0;
  while (!ids.empty()) {
    const TensorId id = ids.back();
    ids.pop_back();
    if (id == kNoTensor || --states_[id].uses > 0 || states_[id].producer < 0)
      continue;
    Entry& entry = nodes_[states_[id].producer];
    if (!IsUnused(entry)) continue;
    entry.dropped = true;
    const Node& node = entry.node;
    // A run's placement counts neither views nor arithmetic on shapes.
    if (entry.seen == rewrites_ && !IsView(node.kind))
      operators += node.origin.operators;
    ids.insert(ids.end(), node.inputs.begin(), node.inputs.end());
  }
  return operators;
}

bool Editor::IsFixed(const Node& node) const {
  const auto is_variable = [&](TensorId id) {
    return id != kNoTensor && tensor(id).is_variable();
  };
  return node.faulty || std::ranges::any_of(node.inputs, is_variable) ||
         std::ranges::any_of(node.outputs, is_variable);
}

const Node* Editor::Producer(TensorId id) {
  if (id == kNoTensor || states_[id].producer < 0) return nullptr;
  Entry& entry = nodes_[states_[id].producer];
  if (entry.node.outputs.size() != 1 || entry.fixed) return nullptr;
  entry.seen = rewrites_;
  return &entry.node;
}

const Node* Editor::Producer(TensorId id, OpKind kind) {
  const bool matches = id != kNoTensor && states_[id].producer >= 0 &&
                       nodes_[states_[id].producer].node.kind == kind;
  return matches ? Producer(id) : nullptr;
}

const Node* Editor::SoleProducer(TensorId id, OpKind kind) {
  return id != kNoTensor && HasOneUse(id) ? Producer(id, kind) : nullptr;
}

const Node* Editor::FoldedDequantization(TensorId id) const {
  const auto found = dequantizations_.find(id);
  return found == dequantizations_.end() ? nullptr : &found->second;
}

const Dims* Editor::Elements(TensorId id) const {
  const auto found = elements_.find(id);
  return found == elements_.end() ? nullptr : &found->second;
}

size_t Editor::Placement(const Node& node) const {
  if (IsView(node.kind)) return 0;
  const auto takes = [&](const auto& backend) {
    return backend->Supports(View(node)).ok();
  };
  if (!takes(backends_.back())) return backends_.size();
  return std::ranges::find_if(backends_, takes) - backends_.begin();
}

Node Editor::Make(OpKind kind, std::vector<TensorId> inputs,
                  std::any attributes) const {
  Node node = {.kind = kind,
               .rule = in_hand_->rule,
               .typed_by_schema = true,
               .inputs = std::move(inputs),
               .attributes = std::move(attributes),
               .origin = in_hand_->origin};
  node.origin.operators = 0;
  return node;
}

TensorId Editor::AddTensor(TensorId like, Shape shape) {
  const TensorId id = AddTensor(like, std::move(shape), type(like));
  SetQuantization(id, tensor(like).quantization);
  return id;
}

TensorId Editor::AddTensor(TensorId like, Shape shape, DataType type) {
  subgraph_.tensors.push_back({.name = tensor(like).name,
                               .dtype = type,
                               .naming = Naming::kName,
                               .shape = std::move(shape)});
  states_.emplace_back();
  return static_cast<TensorId>(states_.size() - 1);
}

TensorId Editor::AddConstant(DataType type, const Extents& dims,
                             ByteSpan bytes) {
  const std::span<std::byte> data = AllocateConstant(graph_, std::ssize(bytes));
  std::ranges::copy(bytes, data.begin());
  subgraph_.tensors.push_back({.dtype = type,
                               .lifetime = Lifetime::kConstant,
                               .naming = Naming::kName,
                               .shape = Shape::Of(dims),
                               .data = data});
  states_.emplace_back();
  return static_cast<TensorId>(states_.size() - 1);
}

void Editor::SetQuantization(TensorId id, Quantization quantization) {
  subgraph_.tensors[id].quantization = std::move(quantization);
}

Editor::Verdict Editor::Check(const Node& node) {
  std::vector<Value> values(node.inputs.size());
  std::vector<const Value*> inputs(node.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (node.inputs[i] == kNoTensor) continue;
    inputs[i] = &values[i];
    values[i].shape = tensor(node.inputs[i]).shape;
    if (const Dims* elements = Elements(node.inputs[i]))
      values[i].elements = *elements;
  }
  OpContext op(View(node), inputs, nullptr);
  const absl::Status status = InferNode(op, limits_);
  if (!status.ok() && !OpContext::IsPostponed(status)) return Verdict::kFails;
  if (status.ok() && backends_.back()->Supports(op).ok() &&
      folder_.Fold(index_, op)) {
    if (node.kind == OpKind::kDequantizeLinear)
      dequantizations_[node.outputs[0]] = node;
    return Verdict::kFolded;
  }
  for (int i = 0; i < op.output_count(); ++i) {
    Value& value = op.outputs()[i];
    Shape& known = subgraph_.tensors[node.outputs[i]].shape;
    if (ProvablyDiffer(known, value.shape)) return Verdict::kFails;
    if (!known.has_rank()) known = value.shape;
    if (value.elements) elements_[node.outputs[i]] = *std::move(value.elements);
  }
  return Verdict::kPasses;
}

TensorId Editor::Add(Node helper) {
  if (helper.outputs.empty())
    helper.outputs = {AddTensor(helper.inputs[0], Shape())};
  const TensorId result = helper.outputs[0];
  if (Check(helper) != Verdict::kFolded) Append(std::move(helper));
  return result;
}

TensorId Editor::AddOnce(const std::string& key,
                         absl::FunctionRef<TensorId()> add) {
  if (const auto found = added_.find(key); found != added_.end()) {
    const int32_t producer = states_[found->second].producer;
    if (producer < 0 || !nodes_[producer].dropped) return found->second;
  }
  const TensorId result = add();
  added_[key] = result;
  return result;
}

bool Editor::Replace(Node node, size_t worst_placement) {
  if (node.outputs.empty()) node.outputs = in_hand_->outputs;
  const Verdict verdict = Check(node);
  if (verdict != Verdict::kPasses) return verdict == Verdict::kFolded;
  if (Placement(node) > std::min(worst_placement, backends_.size() - 1))
    return false;
  Keep(std::move(node));
  return true;
}

void Editor::Keep(Node node) {
  node.origin.operators = in_hand_->origin.operators;
  Append(std::move(node));
  replacement_ = &nodes_.back().node;
}

bool Editor::Forward(TensorId source) {
  Node view = Make(OpKind::kIdentity, {source});
  view.outputs = in_hand_->outputs;
  if (!tensor(source).is_constant()) states_[view.outputs[0]].stand_in = source;
  Add(std::move(view));
  return true;
}

bool Editor::SetConstant(ByteSpan bytes) {
  const std::span<std::byte> data = AllocateConstant(graph_, std::ssize(bytes));
  std::ranges::copy(bytes, data.begin());
  Tensor& output = subgraph_.tensors[in_hand_->outputs[0]];
  output.lifetime = Lifetime::kConstant;
  output.data = data;
  return true;
}

TensorId Editor::Conceal(TensorId constant) {
  // Inference would follow integers through a view.
  const bool copies = kIndexTypes.contains(type(constant));
  Node node = Make(copies ? OpKind::kBitcast : OpKind::kIdentity, {constant});
  const TensorId result = AddTensor(constant, shape(constant));
  node.outputs = {result};
  Append(std::move(node));
  return result;
}

}  // namespace assay::transforms
