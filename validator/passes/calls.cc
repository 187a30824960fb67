#include <algorithm>
#include <vector>

#include "validator/passes/passes.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

// A depth-first walk with its own stack, since the depth is not known to be
// safe yet.
class CallWalker {
 public:
  CallWalker(Graph& graph, const Limits& limits, Findings& findings)
      : graph_(graph),
        limits_(limits),
        findings_(findings),
        depths_(graph.subgraphs.size(), kUnvisited) {}

  void Walk(int32_t entry) {
    if (depths_[entry] == kUnvisited) Enter(entry);
    while (!stack_.empty()) Advance();
  }

 private:
  static constexpr int64_t kUnvisited = -2;
  static constexpr int64_t kOnStack = -1;

  struct Position {
    int32_t subgraph;
    int32_t node = 0;
    size_t call = 0;
    // Of the calls below it that have been followed.
    int64_t depth = 0;
  };

  void Enter(int32_t subgraph) {
    graph_.subgraphs[subgraph].reachable = true;
    depths_[subgraph] = kOnStack;
    stack_.push_back({subgraph});
  }

  void Advance() {
    Position& at = stack_.back();
    std::vector<Node>& nodes = graph_.subgraphs[at.subgraph].nodes;
    if (at.node == std::ssize(nodes)) {
      depths_[at.subgraph] = at.depth;
      stack_.pop_back();
      return;
    }
    Node& node = nodes[at.node];
    if (node.faulty || at.call == node.subgraphs.size()) {
      ++at.node;
      at.call = 0;
      return;
    }
    const int32_t callee = node.subgraphs[at.call];
    if (!findings_.Check(CheckCall(at.subgraph, callee),
                         {at.subgraph, at.node})) {
      node.faulty = true;
    } else if (depths_[callee] == kUnvisited) {
      // This call is looked at again once the callee's depth is known.
      Enter(callee);
    } else {
      node.faulty = graph_.subgraphs[callee].incomplete;
      at.depth = std::max(at.depth, depths_[callee] + 1);
      ++at.call;
    }
  }

  absl::Status CheckCall(int32_t caller, int32_t callee) const {
    if (callee < 0 || callee >= std::ssize(graph_.subgraphs)) {
      return Fault(Rule::kGraphSubgraphIndex,
                   "it calls subgraph %d, but the file has %d subgraphs",
                   callee, graph_.subgraphs.size());
    }
    if (callee == caller)
      return Fault(Rule::kGraphSubgraphCycle,
                   "it calls subgraph %d, which it is in", callee);
    if (depths_[callee] == kOnStack) {
      return Fault(
          Rule::kGraphSubgraphCycle,
          "it calls subgraph %d, whose own calls lead back to subgraph %d",
          callee, caller);
    }
    if (depths_[callee] >= limits_.max_nesting) {
      return Fault(Rule::kLimitNesting, "its calls nest %d deep, over %s",
                   depths_[callee] + 1,
                   DescribeLimit(limits_, &Limits::max_nesting));
    }
    return absl::OkStatus();
  }

  Graph& graph_;
  const Limits& limits_;
  Findings& findings_;
  std::vector<int64_t> depths_;
  std::vector<Position> stack_;
};

}  // namespace

void CheckCalls(Graph& graph, const Limits& limits, Findings& findings) {
  CallWalker walker(graph, limits, findings);
  for (const EntryPoint& entry : graph.entry_points)
    walker.Walk(entry.subgraph);
  // A broken call or signature would leave its subgraph unreached.
  if (findings.has_errors()) return;
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    if (graph.subgraphs[index].reachable) continue;
    findings.Warn(Fault(Rule::kGraphSubgraphIndex,
                        "no signature or known operator calls the subgraph, so "
                        "its operators were not checked"),
                  {index});
  }
}

}  // namespace assay
