#include "validator/passes/inference.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "validator/ops/common.h"
#include "validator/ops/constant_elements.h"
#include "validator/ops/infer.h"
#include "validator/passes/symbols.h"

namespace assay {
namespace {

// Where `message` names the tensor, or npos.
size_t FindLabel(absl::string_view message, const Subgraph& subgraph,
                 TensorId id) {
  const std::string label = TensorLabel(subgraph, id);
  size_t at = message.find(label);
  // An unnamed tensor 1 must not match tensor 12.
  while (at != absl::string_view::npos && at + label.size() < message.size() &&
         absl::ascii_isdigit(message[at + label.size()])) {
    at = message.find(label, at + 1);
  }
  return at;
}

// The node's operand that `message` names first, among those that `wanted`
// takes.
template <typename Predicate>
TensorId FirstNamed(const NodeView& node, absl::string_view message,
                    Predicate wanted) {
  std::pair<size_t, TensorId> first = {absl::string_view::npos, kNoTensor};
  for (const auto* ids : {&node.node().inputs, &node.node().outputs,
                          &node.node().intermediates}) {
    for (const TensorId id : *ids) {
      if (id == kNoTensor || !wanted(id)) continue;
      first = std::min(first, {FindLabel(message, node.subgraph(), id), id});
    }
  }
  return first.second;
}

// A symbol that a walk made stands for another size in each call, so its caller
// must not see it.
Value WithoutSymbolsFrom(int32_t first, Value value) {
  const auto forget = [&](Dim dim) {
    return !dim.symbols().empty() && dim.symbols().back() >= first ? Dim()
                                                                   : dim;
  };
  value.shape = MapExtents(value.shape, forget);
  if (value.elements)
    std::ranges::transform(*value.elements, value.elements->begin(), forget);
  return value;
}

// One walk through one subgraph. It goes on after a fault, with the shapes that
// the file declares, and keeps quiet about what only follows from that fault.
class SubgraphWalk {
 public:
  SubgraphWalk(const Graph& graph, int32_t index, SubgraphInference& callees,
               SymbolSource& symbols, const Limits& limits, Findings& findings)
      : graph_(graph),
        subgraph_(graph.subgraphs[index]),
        index_(index),
        callees_(callees),
        symbols_(symbols),
        limits_(limits),
        findings_(findings),
        tensors_(subgraph_.tensors.size()) {}

  // Also fills `outputs`.
  SubgraphFacts Run(std::span<const Value> inputs,
                    std::vector<Value>& outputs) {
    const int32_t first_symbol = symbols_.next();
    for (size_t id = 0; id < tensors_.size(); ++id) {
      if (!subgraph_.tensors[id].faulty)
        tensors_[id].value.shape = subgraph_.tensors[id].shape;
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      const TensorId id = subgraph_.inputs[i];
      if (!subgraph_.tensors[id].faulty && !subgraph_.tensors[id].is_variable())
        tensors_[id].value = {symbols_.Name(inputs[i].shape),
                              inputs[i].elements};
    }
    SubgraphFacts facts;
    facts.macs.reserve(subgraph_.nodes.size());
    for (int32_t i = 0; i < std::ssize(subgraph_.nodes); ++i)
      facts.macs.push_back(Visit(i));
    for (const TensorId id : subgraph_.outputs)
      outputs.push_back(WithoutSymbolsFrom(first_symbol, ValueOf(id)));
    facts.shapes.reserve(tensors_.size());
    for (TensorState& state : tensors_)
      facts.shapes.push_back(std::move(state.value.shape));
    return facts;
  }

 private:
  struct TensorState {
    Value value;
    // Its producer failed, perhaps because of what this tensor declares.
    bool poisoned = false;
    // That fault was about this tensor, so not even its type is trusted.
    bool misdeclared = false;
    // The node at which shapes began to depart from the file's, if this one
    // does.
    int32_t departure = -1;
  };

  // With the elements of a small constant too.
  Value ValueOf(TensorId id) const {
    const Tensor& tensor = subgraph_.tensors[id];
    return tensor.is_constant() && !tensor.faulty
               ? Value{tensor.shape, ElementsOfConstant(tensor)}
               : tensors_[id].value;
  }

  // Returns the node's multiply-adds.
  Dim Visit(int32_t position) {
    const Node& node = subgraph_.nodes[position];
    if (node.faulty || node.kind == OpKind::kOpaque ||
        TouchesFaultyTensor(node)) {
      return FallBackOnDeclared(node, /*poison=*/false);
    }

    const std::vector<const Value*> inputs =
        InputsOf(node, /*hide_poisoned=*/false);
    OpContext op(NodeView(graph_, subgraph_, node), inputs, &callees_);
    const absl::Status status = InferNode(op, limits_);
    if (!status.ok() && !OpContext::IsPostponed(status)) {
      Report(position, status);
      FallBackOnDeclared(node, /*poison=*/true);
      const TensorId blamed = Locate(position, status).tensor;
      if (std::ranges::count(node.outputs, blamed) > 0)
        tensors_[blamed].misdeclared = true;
      return {};
    }
    for (const absl::Status& warning : op.warnings())
      findings_.Warn(warning, Locate(position, warning));
    for (int i = 0; i < op.output_count(); ++i)
      Accept(position, node.outputs[i], std::move(op.outputs()[i]));
    return status.ok() ? op.macs() : Dim();
  }

  bool TouchesFaultyTensor(const Node& node) const {
    const auto faulty = [&](TensorId id) {
      return id != kNoTensor &&
             (subgraph_.tensors[id].faulty || tensors_[id].misdeclared);
    };
    return std::ranges::any_of(node.inputs, faulty) ||
           std::ranges::any_of(node.outputs, faulty) ||
           std::ranges::any_of(node.intermediates, faulty);
  }

  std::vector<const Value*> InputsOf(const Node& node,
                                     bool hide_poisoned) const {
    std::vector<const Value*> inputs(node.inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (node.inputs[i] == kNoTensor) continue;
      const TensorState& state = tensors_[node.inputs[i]];
      inputs[i] = hide_poisoned && state.poisoned ? &unknown_ : &state.value;
    }
    return inputs;
  }

  Dim FallBackOnDeclared(const Node& node, bool poison) {
    for (const TensorId id : node.outputs) {
      const Tensor& tensor = subgraph_.tensors[id];
      if (tensor.faulty || tensor.lifetime != Lifetime::kComputed) continue;
      tensors_[id] = {.value = {.shape = symbols_.Name(TrustedShape(tensor))},
                      .poisoned = poison};
    }
    return {};
  }

  int32_t DepartureBefore(const Node& node) const {
    for (const TensorId id : node.inputs) {
      if (id != kNoTensor && tensors_[id].departure >= 0)
        return tensors_[id].departure;
    }
    return -1;
  }

  void Accept(int32_t position, TensorId id, Value value) {
    const Shape& declared = subgraph_.tensors[id].shape;
    TensorState& state = tensors_[id];
    state = {.value = {symbols_.Name(value.shape), std::move(value.elements)}};
    if (!ProvablyDiffer(declared, state.value.shape)) return;
    state.departure = DepartureBefore(subgraph_.nodes[position]);
    if (state.departure >= 0) return;
    state.departure = position;
    findings_.Warn(
        Fault(Rule::kDeclaredShape,
              "%s is declared with shape %s but comes out as %s",
              TensorLabel(subgraph_, id), declared, state.value.shape),
        {index_, position, id});
  }

  void Report(int32_t position, absl::Status fault) {
    const Node& node = subgraph_.nodes[position];
    if (FollowsFromPoison(node, fault) || RepeatsForSharedConstant(node, fault))
      return;
    if (const int32_t departure = DepartureBefore(node); departure >= 0) {
      // One wrong shape can reach many operators.
      if (!blamed_departures_.insert(departure).second) return;
      fault = WithHint(
          std::move(fault),
          absl::StrCat(
              "Shapes first depart from those that the file declares at ",
              NodeLabel(subgraph_.nodes[departure]), ": look there."));
    }
    findings_.Check(fault, Locate(position, fault));
  }

  // Converters store equal constants once, so one wrong constant can fail many
  // operators. A fault that names no constant counts as a repeat only word for
  // word.
  bool RepeatsForSharedConstant(const Node& node, const absl::Status& fault) {
    const auto is_constant = [&](TensorId id) {
      return id != kNoTensor && subgraph_.tensors[id].is_constant();
    };
    const auto is_named = [&](TensorId id) {
      return FindLabel(fault.message(), subgraph_, id) !=
             absl::string_view::npos;
    };
    const bool names_one = std::ranges::any_of(node.inputs, [&](TensorId id) {
      return is_constant(id) && is_named(id);
    });
    const std::string kind = names_one
                                 ? RuleId(RuleOf(fault).value_or(node.rule))
                                 : std::string(fault.message());
    bool repeats = false;
    for (const TensorId id : std::set(node.inputs.begin(), node.inputs.end())) {
      if (is_constant(id) && (!names_one || is_named(id)))
        repeats |= !blamed_constants_.emplace(id, kind).second;
    }
    return repeats;
  }

  // A fault stands on its own if it does not go away, or speak of a poisoned
  // tensor, once the shapes of those are taken as unknown.
  bool FollowsFromPoison(const Node& node, const absl::Status& fault) {
    const auto poisoned = [&](TensorId id) {
      return id != kNoTensor && tensors_[id].poisoned;
    };
    if (std::ranges::none_of(node.inputs, poisoned)) return false;
    const std::vector<const Value*> inputs =
        InputsOf(node, /*hide_poisoned=*/true);
    OpContext op(NodeView(graph_, subgraph_, node), inputs, &callees_);
    return RuleOf(InferNode(op, limits_)) != RuleOf(fault) ||
           FirstNamed(op, fault.message(), poisoned) != kNoTensor;
  }

  Location Locate(int32_t position, const absl::Status& fault) const {
    const NodeView node(graph_, subgraph_, subgraph_.nodes[position]);
    return {index_, position,
            FirstNamed(node, fault.message(), [](TensorId) { return true; })};
  }

  const Graph& graph_;
  const Subgraph& subgraph_;
  int32_t index_;
  SubgraphInference& callees_;
  SymbolSource& symbols_;
  const Limits& limits_;
  Findings& findings_;
  std::vector<TensorState> tensors_;
  std::set<int32_t> blamed_departures_;
  std::set<std::pair<TensorId, std::string>> blamed_constants_;
  const Value unknown_;
};

class GraphInference final : public SubgraphInference {
 public:
  GraphInference(const Graph& graph, int32_t first_symbol, const Limits& limits,
                 Findings& findings)
      : graph_(graph),
        symbols_(first_symbol),
        limits_(limits),
        findings_(findings),
        facts_(graph.subgraphs.size()),
        calls_(graph.subgraphs.size()) {}

  std::vector<Value> Infer(int32_t index,
                           std::span<const Value> inputs) override {
    Call call = {.inputs = {inputs.begin(), inputs.end()}};
    // Nested calls could otherwise ask for exponentially many walks.
    constexpr size_t kMaxWalks = 6;
    if (calls_[index].size() >= kMaxWalks && Find(index, call) == nullptr)
      std::ranges::fill(call.inputs, Value());
    if (const Call* earlier = Find(index, call)) return earlier->outputs;

    SubgraphFacts facts =
        SubgraphWalk(graph_, index, *this, symbols_, limits_, findings_)
            .Run(call.inputs, call.outputs);
    if (!calls_[index].empty()) Widen(facts, facts_[index]);
    facts_[index] = std::move(facts);
    return calls_[index].emplace_back(std::move(call)).outputs;
  }

  bool was_called(int32_t index) const { return !calls_[index].empty(); }
  GraphFacts TakeFacts() { return std::move(facts_); }

 private:
  struct Call {
    std::vector<Value> inputs;
    std::vector<Value> outputs;
  };

  const Call* Find(int32_t index, const Call& call) const {
    const auto found =
        std::ranges::find(calls_[index], call.inputs, &Call::inputs);
    return found == calls_[index].end() ? nullptr : &*found;
  }

  static void Widen(SubgraphFacts& facts, const SubgraphFacts& other) {
    for (size_t i = 0; i < facts.shapes.size(); ++i)
      facts.shapes[i] = Join(facts.shapes[i], other.shapes[i]);
    for (size_t i = 0; i < facts.macs.size(); ++i) {
      if (facts.macs[i] != other.macs[i]) facts.macs[i] = Dim();
    }
  }

  const Graph& graph_;
  SymbolSource symbols_;
  const Limits& limits_;
  Findings& findings_;
  GraphFacts facts_;
  std::vector<std::vector<Call>> calls_;
};

}  // namespace

GraphFacts InferGraph(const Graph& graph, const InputShapeChoice& choose,
                      const Limits& limits, Findings& findings) {
  std::map<int32_t, std::vector<Value>> entries;
  int32_t first_free_symbol = 0;
  for (const EntryPoint& entry : graph.entry_points) {
    const auto [inputs, added] = entries.try_emplace(entry.subgraph);
    if (!added) continue;
    const Subgraph& subgraph = graph.subgraphs[entry.subgraph];
    for (const TensorId id : subgraph.inputs) {
      inputs->second.push_back({choose(subgraph.tensors[id])});
      for (const Dim& dim : inputs->second.back().shape.dims()) {
        for (const uint16_t symbol : dim.symbols())
          first_free_symbol = std::max(first_free_symbol, symbol + 1);
      }
    }
  }
  GraphInference inference(graph, first_free_symbol, limits, findings);
  for (const auto& [index, inputs] : entries) inference.Infer(index, inputs);
  // Those whose caller failed, or takes no interest in their shapes.
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    const Subgraph& subgraph = graph.subgraphs[index];
    if (subgraph.reachable && !inference.was_called(index))
      inference.Infer(index, std::vector<Value>(subgraph.inputs.size()));
  }
  return inference.TakeFacts();
}

}  // namespace assay
