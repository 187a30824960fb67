#include "validator/passes/operators.h"

#include <algorithm>
#include <map>
#include <utility>

#include "validator/report/fault.h"

namespace assay {
namespace {

void WarnOfOpaqueNodes(const Graph& graph, Findings& findings) {
  struct Group {
    Location first;
    int64_t count = 0;
  };
  std::map<std::pair<std::string_view, std::string_view>, Group> groups;
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    const Subgraph& subgraph = graph.subgraphs[index];
    for (int32_t i = 0; subgraph.reachable && i < std::ssize(subgraph.nodes);
         ++i) {
      const Node& node = subgraph.nodes[i];
      if (node.kind != OpKind::kOpaque || node.faulty) continue;
      ++groups
            .try_emplace(
                {node.origin.type, node.attrs<OpaqueAttributes>().reason},
                Group{{index, i}})
            .first->second.count;
    }
  }
  for (const auto& [key, group] : groups) {
    findings.Warn(
        Fault(Rule::kUnchecked,
              "%s, so its operands and options were not checked and its "
              "results are taken as declared%s",
              std::string(key.second),
              group.count > 1
                  ? absl::StrFormat(" (%d such operators)", group.count)
                  : ""),
        group.first);
  }
}

// Replaces each open extent by what `fill` gives.
template <typename Fill>
Shape FillOpenExtents(const Shape& shape, Fill fill) {
  if (!shape.has_rank()) return shape;
  Dims dims = shape.dims();
  for (Dim& dim : dims) {
    if (dim.is_unknown()) dim = fill();
  }
  return dims;
}

bool HasOpenInput(const Graph& graph) {
  return std::ranges::any_of(graph.entry_points, [&](const EntryPoint& entry) {
    const Subgraph& subgraph = graph.subgraphs[entry.subgraph];
    return std::ranges::any_of(entry.inputs, [&](const Port& port) {
      return !subgraph.tensors[port.tensor].shape.is_static();
    });
  });
}

// Judges an operator that symbolic shapes could not convict, but that fails on
// the input shapes which the file states. A sound model can do that, since
// converters state 1 for every open extent.
class StatedShapeJudge {
 public:
  StatedShapeJudge(const Graph& graph, const GraphFacts& any_request,
                   const Limits& limits)
      : graph_(graph),
        any_request_(any_request),
        at_other_size_(limits.max_findings) {
    // Large, for windows to fit, and prime, so that nothing divides by luck.
    const auto choose = [](const Tensor& input) {
      return FillOpenExtents(input.shape, [] { return Dim(257); });
    };
    InferGraph(graph, choose, limits, at_other_size_);
  }

  bool IsAtFault(const Location& location) const {
    const Subgraph& subgraph = graph_.subgraphs[location.subgraph];
    const Node& node = subgraph.nodes[location.node];
    const std::vector<Shape>& shapes = any_request_[location.subgraph].shapes;
    if (std::ranges::any_of(node.outputs, [&](TensorId id) {
          return Contradicts(subgraph.tensors[id], shapes[id]);
        }))
      return true;
    // Only a reshape has a reason to ask for certain batch sizes.
    return !IsView(node.kind) && FailsAtOtherSize(location) &&
           std::ranges::all_of(node.inputs, [&](TensorId id) {
             return id == kNoTensor || OnlyBatchIsOpen(shapes[id]);
           });
  }

 private:
  // Whatever the request, the result is not what the file says of it.
  static bool Contradicts(const Tensor& declared, const Shape& inferred) {
    if (declared.stated_extents.empty()) return false;
    if (!inferred.has_rank()) return declared.shape.is_static();
    return ProvablyDiffer(Shape::Of(declared.stated_extents),
                          WithoutSymbols(inferred));
  }

  static Shape WithoutSymbols(const Shape& shape) {
    Dims dims = shape.dims();
    std::ranges::replace_if(
        dims, [](Dim dim) { return !dim.is_constant(); }, Dim());
    return dims;
  }

  static bool OnlyBatchIsOpen(const Shape& shape) {
    return shape.is_static() ||
           (shape.rank() > 1 &&
            std::all_of(shape.dims().begin() + 1, shape.dims().end(),
                        std::mem_fn(&Dim::is_constant)));
  }

  bool FailsAtOtherSize(const Location& location) const {
    return std::ranges::any_of(
        at_other_size_.kept(), [&](const Finding& finding) {
          return finding.severity == Severity::kError &&
                 finding.location.subgraph == location.subgraph &&
                 finding.location.node == location.node;
        });
  }

  const Graph& graph_;
  const GraphFacts& any_request_;
  Findings at_other_size_;
};

GraphFacts CheckOnStatedShapes(const Graph& graph,
                               const GraphFacts& any_request,
                               const Limits& limits, Findings& findings) {
  Findings stated(limits.max_findings);
  GraphFacts facts = InferGraph(
      graph,
      [](const Tensor& input) { return Shape::Of(input.stated_extents); },
      limits, stated);
  if (!stated.has_errors()) return facts;
  const StatedShapeJudge judge(graph, any_request, limits);
  for (const Finding& finding : stated.kept()) {
    if (finding.severity != Severity::kError) continue;
    const absl::Status fault =
        Fault(finding.rule, "on the input shapes that the file states, %s",
              finding.message);
    if (judge.IsAtFault(finding.location)) {
      findings.Check(fault, finding.location);
    } else {
      findings.Warn(WithHint(fault,
                             "Other sizes of the open axes may fit; each "
                             "request is checked before it runs."),
                    finding.location);
    }
  }
  return facts;
}

}  // namespace

OperatorFacts CheckOperators(const Graph& graph, const Limits& limits,
                             Findings& findings) {
  WarnOfOpaqueNodes(graph, findings);
  int symbols = 0;
  const auto next_symbol = [&] {
    return symbols <= UINT16_MAX ? Dim::Symbol(symbols++) : Dim();
  };
  const auto choose = [&](const Tensor& input) {
    return FillOpenExtents(input.shape, next_symbol);
  };
  OperatorFacts facts = {.any_request =
                             InferGraph(graph, choose, limits, findings)};
  if (!findings.has_errors() && HasOpenInput(graph)) {
    facts.stated_request =
        CheckOnStatedShapes(graph, facts.any_request, limits, findings);
  }
  return facts;
}

}  // namespace assay
