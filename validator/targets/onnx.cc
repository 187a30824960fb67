#include "validator/targets/onnx.h"

#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "validator/report/fault.h"
#include "validator/targets/features.h"
#include "validator/targets/walk.h"

namespace assay {
namespace {

std::string ConversionHint(const Graph& graph, int opset) {
  std::set<std::string> changed;
  ForEachOperator(graph, [&](const NodeView& op, const Location&) {
    const Origin& origin = op.node().origin;
    if (origin.custom || origin.version <= opset) return;
    changed.insert(
        absl::StrCat(OperatorName(origin), " (", origin.version, ")"));
  });
  if (changed.empty()) {
    return absl::StrFormat(
        "None of its operators has changed since opset %d, so converting the "
        "model with onnx.version_converter changes only the import.",
        opset);
  }
  return absl::StrFormat(
      "Export the model again for opset %d. onnx.version_converter would have "
      "to rewrite what came or changed later, which it cannot always do: %s.",
      opset, absl::StrJoin(changed, ", "));
}

}  // namespace

Requirement OpsetRequirement(const Graph& graph) {
  Requirement requirement = {.runtime = "onnx", .reason = "nothing needs more"};
  int least = 1;
  bool other_domains = false;
  ForEachOperator(graph, [&](const NodeView& op, const Location& at) {
    const Origin& origin = op.node().origin;
    other_domains |= origin.custom;
    if (origin.custom || origin.version <= least) return;
    least = origin.version;
    requirement.reason =
        absl::StrCat("version ", least, " of ", OperatorName(origin));
    requirement.location = at;
  });
  requirement.version = absl::StrCat(least);
  if (graph.opset > least) {
    absl::StrAppend(&requirement.reason, " (the file imports opset ",
                    graph.opset, ")");
  }
  if (other_domains) requirement.reason += " (leaving aside other domains)";
  return requirement;
}

bool CheckOpset(const Graph& graph, const Target& target, Findings& findings) {
  if (target.version.empty()) return true;
  const int opset = target.version.front();
  if (graph.opset <= opset) return true;
  findings.Add(
      Severity::kTarget,
      WithHint(Fault(Rule::kVersionOpset,
                     "the model imports opset %d, but the target is opset %d",
                     graph.opset, opset),
               ConversionHint(graph, opset)),
      {});
  return false;
}

}  // namespace assay
