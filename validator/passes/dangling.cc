#include <algorithm>
#include <vector>

#include "validator/passes/passes.h"
#include "validator/passes/tensor_uses.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

void CheckResults(const Subgraph& subgraph, int32_t index,
                  const std::vector<TensorUse>& uses, Findings& findings) {
  for (int32_t i = 0; i < std::ssize(subgraph.nodes); ++i) {
    const std::vector<TensorId>& outputs = subgraph.nodes[i].outputs;
    // Using only some of an operator's outputs is normal.
    if (outputs.empty() || std::ranges::any_of(outputs, [&](TensorId id) {
          return uses[id].read || uses[id].auxiliary;
        }))
      continue;
    findings.Warn(Fault(Rule::kGraphDangling, "nothing reads its result, %s",
                        TensorLabel(subgraph, outputs[0])),
                  {index, i, outputs[0]});
  }
}

void CheckUnusedTensors(const Subgraph& subgraph, int32_t index,
                        const std::vector<TensorUse>& uses,
                        Findings& findings) {
  std::vector<TensorId> unused;
  for (TensorId id = 0; id < std::ssize(uses); ++id) {
    if (!uses[id].carries_data() && !uses[id].auxiliary &&
        subgraph.tensors[id].naming != Naming::kAttribute)
      unused.push_back(id);
  }
  if (unused.empty()) return;
  const TensorId first = unused[0];
  const size_t others = unused.size() - 1;
  findings.Warn(
      Fault(Rule::kGraphDangling, "no operator uses %s%s",
            TensorLabel(subgraph, first),
            others > 0 ? absl::StrFormat(", nor %d more", others) : ""),
      {index, -1, first});
}

}  // namespace

void CheckDangling(const Graph& graph, Findings& findings) {
  std::vector<bool> is_entry(graph.subgraphs.size());
  for (const EntryPoint& entry : graph.entry_points)
    is_entry[entry.subgraph] = true;
  if (graph.subgraphs[0].outputs.empty()) {
    findings.Warn(Fault(Rule::kGraphIoList, "the main graph has no outputs"),
                  {0});
  }
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    const Subgraph& subgraph = graph.subgraphs[index];
    if (!subgraph.reachable) continue;
    const std::vector<TensorUse> uses = FindTensorUses(subgraph);
    CheckResults(subgraph, index, uses, findings);
    CheckUnusedTensors(subgraph, index, uses, findings);
    // A called subgraph has to take all that its caller passes.
    if (!is_entry[index]) continue;
    for (const TensorId id : subgraph.inputs) {
      if (uses[id].read || uses[id].auxiliary) continue;
      findings.Warn(
          Fault(Rule::kGraphDangling, "%s is an input that nothing reads",
                TensorLabel(subgraph, id)),
          {index, -1, id});
    }
  }
}

}  // namespace assay
