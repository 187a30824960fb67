#include "validator/batching/batching.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "validator/batching/row_flow.h"
#include "validator/ir/attributes/random.h"
#include "validator/ops/infer.h"
#include "validator/passes/symbols.h"
#include "validator/passes/variables.h"

namespace assay {
namespace {

BatchingObstacle At(const Graph& graph, const Location& location,
                    absl::string_view clause) {
  const Node& node = graph.subgraphs[location.subgraph].nodes[location.node];
  return {absl::StrCat(NodeLabel(node), " ", clause), location};
}

bool MayTrain(const NodeView& node) {
  if (!node.has_input(dropout::kTraining)) return false;
  const Tensor& training = node.input(dropout::kTraining);
  return !training.is_constant() ||
         std::ranges::any_of(training.data,
                             [](std::byte b) { return b != std::byte{0}; });
}

// Why a node's results may not follow from its inputs, or null.
const char* WhyUnpredictable(const NodeView& node) {
  constexpr const char* kRandom = "draws random numbers";
  switch (node.kind()) {
    case OpKind::kOpaque:
      return "is not known to Assay";
    case OpKind::kRandom:
    case OpKind::kMultinomial:
    case OpKind::kNoise:
      return kRandom;
    case OpKind::kDropout:
      return MayTrain(node) ? kRandom : nullptr;
    default:
      return nullptr;
  }
}

std::optional<BatchingObstacle> FindUnpredictable(const Graph& graph) {
  if (const std::optional<Location> state = FindState(graph))
    return At(graph, *state, "keeps state");
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    const Subgraph& subgraph = graph.subgraphs[index];
    for (int32_t i = 0; subgraph.reachable && i < std::ssize(subgraph.nodes);
         ++i) {
      if (const char* why =
              WhyUnpredictable({graph, subgraph, subgraph.nodes[i]}))
        return At(graph, {index, i}, why);
    }
  }
  return std::nullopt;
}

std::optional<BatchingObstacle> FindClosedInput(const Graph& graph) {
  const EntryPoint& entry = graph.entry_points[0];
  if (entry.inputs.empty()) return BatchingObstacle{"it has no inputs"};
  for (const Port& port : entry.inputs) {
    const Tensor& input = graph.subgraphs[entry.subgraph].tensors[port.tensor];
    if (input.shape.rank() == 0 || input.shape[0].is_constant()) {
      return BatchingObstacle{
          absl::StrCat("input ", Quote(port.name), " has no open first axis"),
          {.subgraph = entry.subgraph, .tensor = port.tensor}};
    }
  }
  return std::nullopt;
}

// Infers the main graph's shapes anew, with one symbol for the first extent of
// all inputs, and follows the rows from there.
class RowWalk {
 public:
  RowWalk(const Graph& graph, const Limits& limits)
      : graph_(graph),
        entry_(graph.entry_points[0]),
        main_(graph.subgraphs[entry_.subgraph]),
        limits_(limits),
        tensors_(main_.tensors.size()) {}

  std::optional<BatchingObstacle> Run() {
    for (size_t id = 0; id < tensors_.size(); ++id) {
      tensors_[id].value.shape =
          MapExtents(main_.tensors[id].shape,
                     [](Dim dim) { return dim.is_constant() ? dim : Dim(); });
    }
    for (const Port& port : entry_.inputs) {
      State& input = tensors_[port.tensor];
      Dims dims = input.value.shape.dims();
      dims[0] = Dim::Symbol(kRowCountSymbol);
      input = {{symbols_.Name(dims)}, {RowRole::kRows}};
    }
    for (int32_t i = 0; i < std::ssize(main_.nodes); ++i) Visit(i);
    for (const Port& port : entry_.outputs) {
      if (auto obstacle = CheckOutput(port)) return obstacle;
    }
    return std::nullopt;
  }

 private:
  struct State {
    Value value;
    RowRole role;
    // If not OK, the tensor has no role, because of node `blamed`. That matters
    // only if an output depends on it.
    absl::Status obstacle;
    int32_t blamed = -1;
  };

  void Visit(int32_t position) {
    const Node& node = main_.nodes[position];
    std::vector<const Value*> values(node.inputs.size());
    std::vector<RowRole> roles(node.inputs.size());
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i] == kNoTensor) continue;
      const State& input = tensors_[node.inputs[i]];
      if (!input.obstacle.ok())
        return Block(node, input.obstacle, input.blamed);
      values[i] = &input.value;
      roles[i] = input.role;
    }
    OpContext op({graph_, main_, node}, values, /*subgraphs=*/nullptr);
    const absl::Status inferred = InferNode(op, limits_);
    if (!inferred.ok() && !OpContext::IsPostponed(inferred)) {
      return Block(node,
                   absl::FailedPreconditionError(
                       "does not fit inputs of one first extent"),
                   position);
    }
    for (int i = 0; i < op.output_count(); ++i) {
      const absl::StatusOr<RowRole> role = RoleOfOutput(op, roles, i);
      const Value& value = op.outputs()[i];
      tensors_[node.outputs[i]] = {{symbols_.Name(value.shape), value.elements},
                                   role.value_or(RowRole()),
                                   role.status(),
                                   position};
    }
  }

  void Block(const Node& node, const absl::Status& obstacle, int32_t blamed) {
    for (const TensorId id : node.outputs)
      tensors_[id] = {.obstacle = obstacle, .blamed = blamed};
  }

  std::optional<BatchingObstacle> CheckOutput(const Port& port) const {
    const State& output = tensors_[port.tensor];
    if (!output.obstacle.ok()) {
      return At(graph_, {entry_.subgraph, output.blamed},
                output.obstacle.message());
    }
    if (output.role.kind == RowRole::kRows &&
        output.value.shape[0] == Dim::Symbol(kRowCountSymbol))
      return std::nullopt;
    return BatchingObstacle{
        absl::StrCat("output ", Quote(port.name),
                     " does not have the inputs' rows as its first axis"),
        {entry_.subgraph, output.blamed, port.tensor}};
  }

  const Graph& graph_;
  const EntryPoint& entry_;
  const Subgraph& main_;
  const Limits& limits_;
  SymbolSource symbols_{kRowCountSymbol + 1};
  std::vector<State> tensors_;
};

}  // namespace

std::optional<BatchingObstacle> FindBatchingObstacle(const Graph& graph,
                                                     const Limits& limits) {
  if (auto obstacle = FindClosedInput(graph)) return obstacle;
  if (auto obstacle = FindUnpredictable(graph)) return obstacle;
  return RowWalk(graph, limits).Run();
}

}  // namespace assay
