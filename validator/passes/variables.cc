#include <map>
#include <vector>

#include "validator/ir/attributes/control_flow.h"
#include "validator/passes/passes.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

struct Access {
  Location location;
  DataType dtype;
};

struct Accesses {
  std::map<int32_t, std::vector<Access>> reads;
  std::map<int32_t, TypeSet> assigned;
  // Some assignment goes through a handle that was passed in, to any variable.
  bool untraced = false;
};

void Collect(const Subgraph& subgraph, int32_t index, Accesses& accesses) {
  std::map<TensorId, int32_t> handles;
  for (int32_t i = 0; i < std::ssize(subgraph.nodes); ++i) {
    const Node& node = subgraph.nodes[i];
    if (node.kind == OpKind::kOpaque) accesses.untraced = true;
    if (node.kind == OpKind::kVariableHandle)
      handles[node.outputs[0]] = node.attrs<VariableAttributes>().id;
    if (node.kind != OpKind::kReadVariable &&
        node.kind != OpKind::kAssignVariable)
      continue;
    const auto handle = handles.find(node.inputs[0]);
    if (handle == handles.end()) {
      accesses.untraced =
          accesses.untraced || node.kind == OpKind::kAssignVariable;
    } else if (node.kind == OpKind::kReadVariable) {
      accesses.reads[handle->second].push_back(
          {{index, i, node.outputs[0]},
           subgraph.tensors[node.outputs[0]].dtype});
    } else {
      TypeSet& types = accesses.assigned[handle->second];
      types = types | TypeSet{subgraph.tensors[node.inputs[1]].dtype};
    }
  }
}

}  // namespace

void CheckVariables(const Graph& graph, Findings& findings) {
  Accesses accesses;
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    if (graph.subgraphs[index].reachable)
      Collect(graph.subgraphs[index], index, accesses);
  }
  if (accesses.untraced) return;
  for (const auto& [id, reads] : accesses.reads) {
    const auto assigned = accesses.assigned.find(id);
    if (assigned == accesses.assigned.end()) {
      findings.Warn(Fault(Rule::kGraphVariableUse,
                          "it reads a variable that nothing assigns, so a run "
                          "that reaches it fails"),
                    reads[0].location);
      continue;
    }
    for (const Access& read : reads) {
      if (assigned->second.contains(read.dtype)) continue;
      findings.Check(
          Fault(Rule::kVariable, "it reads as %s a variable that holds %s",
                TypeName(read.dtype), assigned->second.ToString()),
          read.location);
    }
  }
}

}  // namespace assay
