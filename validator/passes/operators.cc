#include "validator/passes/operators.h"

#include <algorithm>
#include <functional>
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
      if (node.kind != OpKind::kOpaque || node.faulty ||
          node.attrs<OpaqueAttributes>().reason.empty())
        continue;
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

InputShapeChoice OpenExtentsOf(int64_t size) {
  return [size](const Tensor& input) {
    return MapExtents(input.shape, [&](Dim dim) {
      return dim.is_unknown() ? Dim(size) : dim;
    });
  };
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
    InferGraph(graph, OpenExtentsOf(257), limits, at_other_size_);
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
    return MapExtents(shape,
                      [](Dim dim) { return dim.is_constant() ? dim : Dim(); });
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

// A file that states no example is not at fault if it needs larger inputs.
std::optional<GraphFacts> InferOnLeastShapes(const Graph& graph,
                                             const Limits& limits) {
  Findings findings(0);
  GraphFacts facts = InferGraph(graph, OpenExtentsOf(1), limits, findings);
  if (findings.has_errors()) return std::nullopt;
  return facts;
}

// Nothing is refused by a name alone.
GraphFacts InferByNames(const Graph& graph, const InputSymbols& symbols,
                        const Limits& limits, Findings& findings) {
  Findings by_names(limits.max_findings);
  GraphFacts facts =
      InferGraph(graph, std::bind_front(&InputSymbols::ShapeByNames, &symbols),
                 limits, by_names);
  for (const Finding& finding : by_names.kept()) {
    if (finding.severity != Severity::kError) continue;
    findings.Warn(Fault(finding.rule, "if axes of one name have one size, %s",
                        finding.message),
                  finding.location);
  }
  return facts;
}

void SpellOutputs(const std::vector<Shape>& shapes, const InputSymbols& symbols,
                  std::vector<Port>& outputs) {
  for (Port& port : outputs) {
    const Shape& shape = shapes[port.tensor];
    // The names that the file gives to the axes of another rank mean nothing.
    if (std::ssize(port.axis_names) != shape.rank())
      port.axis_names.assign(shape.rank(), "");
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (std::string name = symbols.Spell(shape[axis]); !name.empty())
        port.axis_names[axis] = std::move(name);
    }
  }
}

}  // namespace

OperatorFacts CheckOperators(Graph& graph, const InputSymbols& symbols,
                             const Limits& limits, Findings& findings) {
  WarnOfOpaqueNodes(graph, findings);
  OperatorFacts facts = {
      .any_request =
          InferGraph(graph, std::bind_front(&InputSymbols::ShapeOf, &symbols),
                     limits, findings)};
  if (findings.has_errors() || !HasOpenInput(graph)) return facts;
  if (graph.format == kTfliteFormat) {
    facts.stated_request =
        CheckOnStatedShapes(graph, facts.any_request, limits, findings);
    return facts;
  }
  facts.stated_request = InferOnLeastShapes(graph, limits);
  SpellOutputs(symbols.has_shared_names()
                   ? InferByNames(graph, symbols, limits, findings)[0].shapes
                   : facts.any_request[0].shapes,
               symbols, graph.entry_points[0].outputs);
  return facts;
}

}  // namespace assay
