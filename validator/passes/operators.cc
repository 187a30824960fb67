#include "validator/passes/operators.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "validator/passes/example_sizes.h"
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

bool HasOpenInput(const Graph& graph) {
  return std::ranges::any_of(graph.entry_points, [&](const EntryPoint& entry) {
    const Subgraph& subgraph = graph.subgraphs[entry.subgraph];
    return std::ranges::any_of(entry.inputs, [&](const Port& port) {
      return !subgraph.tensors[port.tensor].shape.is_static();
    });
  });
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

  SpellOutputs(symbols.has_shared_names()
                   ? InferByNames(graph, symbols, limits, findings)[0].shapes
                   : facts.any_request[0].shapes,
               symbols, graph.entry_points[0].outputs);
  facts.stated_request = TryCommonSizes(graph, limits, findings);
  return facts;
}

}  // namespace assay
