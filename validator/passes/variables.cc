#include "validator/passes/variables.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "validator/ir/attributes/control_flow.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

struct Access {
  // Unset if the handle was passed in, and so may be that of any variable.
  std::optional<int32_t> variable;
  bool assigns = false;
  // Its tensor is the value.
  Location location;
  DataType dtype = DataType::kUnknown;
};

// By subgraph, in the order of execution. An unknown operator may assign
// anything.
std::vector<Access> FindAccesses(const Graph& graph) {
  std::vector<Access> accesses;
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    const Subgraph& subgraph = graph.subgraphs[index];
    std::map<TensorId, std::optional<int32_t>> handles;
    for (int32_t i = 0; subgraph.reachable && i < std::ssize(subgraph.nodes);
         ++i) {
      const Node& node = subgraph.nodes[i];
      const bool assigns = node.kind == OpKind::kAssignVariable;
      if (node.kind == OpKind::kOpaque) {
        accesses.push_back({.assigns = true, .location = {index, i}});
      } else if (node.kind == OpKind::kVariableHandle) {
        handles[node.outputs[0]] = node.attrs<VariableAttributes>().id;
      } else if (assigns || node.kind == OpKind::kReadVariable) {
        const TensorId value = assigns ? node.inputs[1] : node.outputs[0];
        accesses.push_back({handles[node.inputs[0]],
                            assigns,
                            {index, i, value},
                            subgraph.tensors[value].dtype});
      }
    }
  }
  return accesses;
}

void CheckTypes(const Graph& graph, Findings& findings) {
  std::map<int32_t, Access> firsts;
  for (const Access& access : FindAccesses(graph)) {
    if (!access.variable) continue;
    const Access& first =
        firsts.try_emplace(*access.variable, access).first->second;
    if (access.dtype == first.dtype) continue;
    const Node& other =
        graph.subgraphs[first.location.subgraph].nodes[first.location.node];
    findings.Check(
        Fault(Rule::kVariable,
              "it %s the variable as %s, but %s of subgraph %d has it as %s",
              access.assigns ? "assigns" : "reads", TypeName(access.dtype),
              NodeLabel(other), first.location.subgraph, TypeName(first.dtype)),
        access.location);
    return;
  }
}

}  // namespace

std::optional<Location> FindState(const Graph& graph) {
  std::set<int32_t> called_again;
  for (const EntryPoint& entry : graph.entry_points)
    called_again.insert(entry.subgraph);
  for (const Subgraph& subgraph : graph.subgraphs) {
    for (const Node& node : subgraph.nodes) {
      if (subgraph.reachable && node.kind != OpKind::kCallOnce)
        called_again.insert(node.subgraphs.begin(), node.subgraphs.end());
    }
  }
  for (const int32_t index : called_again) {
    const Subgraph& subgraph = graph.subgraphs[index];
    const auto is_variable = [&](TensorId id) {
      return id != kNoTensor && subgraph.tensors[id].is_variable();
    };
    for (int32_t i = 0; i < std::ssize(subgraph.nodes); ++i) {
      const Node& node = subgraph.nodes[i];
      if (node.kind == OpKind::kAssignVariable ||
          std::ranges::any_of(node.inputs, is_variable))
        return Location{index, i};
    }
  }
  return std::nullopt;
}

std::optional<int32_t> FindReadBeforeAssignment(const Graph& graph) {
  const std::vector<Access> accesses = FindAccesses(graph);
  const auto in_main = [](const Access& access) {
    return access.location.subgraph == 0;
  };
  // When another subgraph runs is not followed, so its assignments count from
  // the start.
  std::set<std::optional<int32_t>> assigned;
  for (const Access& access : accesses) {
    if (access.assigns && !in_main(access)) assigned.insert(access.variable);
  }
  for (const Access& access : accesses) {
    if (!in_main(access) || assigned.contains(std::nullopt)) break;
    if (access.assigns) {
      assigned.insert(access.variable);
    } else if (access.variable && !assigned.contains(access.variable)) {
      return access.location.node;
    }
  }
  return std::nullopt;
}

void CheckVariables(const Graph& graph, Findings& findings) {
  CheckTypes(graph, findings);
  if (const std::optional<int32_t> read = FindReadBeforeAssignment(graph)) {
    findings.Warn(Fault(Rule::kGraphVariableUse,
                        "it reads a variable before anything assigns it, so "
                        "every run of the main graph fails"),
                  {0, *read});
  }
}

}  // namespace assay
