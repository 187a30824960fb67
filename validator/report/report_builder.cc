#include "validator/report/report_builder.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "validator/report/registry.h"

namespace assay {
namespace {

using TensorInfos = google::protobuf::RepeatedPtrField<v1::TensorInfo>;

// A target's finding on an operator carries its family: "target/armnn-conv2d".
std::string PublicRuleId(const Graph& graph, const Finding& finding) {
  constexpr std::string_view kFamilyPrefix = "op/";
  std::string id = RuleId(finding.rule);
  if ((finding.rule != Rule::kTargetArmnn &&
       finding.rule != Rule::kTargetNnapi) ||
      finding.location.node < 0)
    return id;
  const Rule own = graph.subgraphs[finding.location.subgraph]
                       .nodes[finding.location.node]
                       .rule;
  const std::string_view family = RuleId(own);
  if (own == Rule::kUnchecked || !family.starts_with(kFamilyPrefix)) return id;
  return id.append("-").append(family.substr(kFamilyPrefix.size()));
}

v1::Severity PublicSeverity(Severity severity) {
  if (severity == Severity::kError) return v1::ERROR;
  return severity == Severity::kWarning ? v1::WARNING : v1::TARGET;
}

void AddSymbols(const Shape& shape, std::vector<std::string> names,
                v1::TensorInfo& info) {
  if (std::ssize(names) != shape.rank()) return;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis].is_constant()) names[axis].clear();
  }
  if (!std::ranges::all_of(names, &std::string::empty))
    info.mutable_symbols()->Add(names.begin(), names.end());
}

void AddPorts(const Subgraph& subgraph, const std::vector<Port>& ports,
              TensorInfos& infos) {
  // A file could list one tensor with many scales as an output many times.
  constexpr size_t kMostScales = 4096;
  size_t scales = 0;
  for (const Port& port : ports) {
    const Tensor& tensor = subgraph.tensors[port.tensor];
    v1::TensorInfo& info = *infos.Add();
    info.set_name(port.name);
    info.set_dtype(TypeName(tensor.dtype));
    info.set_unknown_rank(!tensor.shape.has_rank());
    for (const Dim& dim : tensor.shape.dims()) info.add_shape(dim.value_or(-1));
    AddSymbols(tensor.shape, port.axis_names, info);
    const Quantization& quantization = tensor.quantization;
    scales += quantization.scales.size();
    if (quantization.empty() || tensor.faulty ||
        (quantization.per_axis() && scales > kMostScales))
      continue;
    v1::Quantization& out = *info.mutable_quantization();
    out.mutable_scales()->Add(quantization.scales.begin(),
                              quantization.scales.end());
    out.mutable_zero_points()->Add(quantization.zero_points.begin(),
                                   quantization.zero_points.end());
    if (quantization.per_axis()) out.set_axis(quantization.axis);
  }
}

}  // namespace

void SetLocation(const Graph& graph, const Location& location,
                 v1::Location& out) {
  constexpr size_t kLongestName = 2048;
  if (location.subgraph < 0) return;
  const Subgraph& subgraph = graph.subgraphs[location.subgraph];
  out.set_subgraph(location.subgraph);
  if (graph.format == kOnnxFormat) out.set_subgraph_name(ToUtf8(subgraph.name));
  if (location.node >= 0) {
    const Origin& origin = subgraph.nodes[location.node].origin;
    out.set_operator_(origin.index);
    out.set_operator_type(ToUtf8(origin.type.substr(0, kLongestName)));
    out.set_operator_name(ToUtf8(origin.name.substr(0, kLongestName)));
  }
  if (location.tensor != kNoTensor) {
    const Tensor& tensor = subgraph.tensors[location.tensor];
    if (tensor.naming == Naming::kIndex) out.set_tensor(location.tensor);
    if (tensor.naming != Naming::kAttribute)
      out.set_tensor_name(ToUtf8(tensor.name.substr(0, kLongestName)));
  }
}

void AddFindings(const Graph& graph, const Findings& findings,
                 v1::Report& report) {
  report.set_valid(!findings.has_errors());
  report.set_omitted_findings(findings.omitted());
  std::multimap<std::tuple<bool, bool, int32_t, int32_t>, const Finding&>
      sorted;
  for (const Finding& finding : findings.kept()) {
    sorted.emplace(std::tuple(finding.severity != Severity::kError,
                              finding.severity != Severity::kTarget,
                              finding.location.subgraph, finding.location.node),
                   finding);
  }
  for (const auto& [order, finding] : sorted) {
    v1::Finding& out = *report.add_findings();
    out.set_rule(PublicRuleId(graph, finding));
    out.set_severity(PublicSeverity(finding.severity));
    out.set_message(ToUtf8(finding.message));
    const RuleInfo* rule = FindRule(finding.rule);
    out.set_hint(finding.hint.value_or(rule == nullptr ? "" : rule->fix));
    SetLocation(graph, finding.location, *out.mutable_location());
  }
}

void AddInterface(const Graph& graph, v1::Report& report) {
  for (const EntryPoint& entry : graph.entry_points) {
    const Subgraph& subgraph = graph.subgraphs[entry.subgraph];
    const auto describe = [&](auto& out) {
      AddPorts(subgraph, entry.inputs, *out.mutable_inputs());
      AddPorts(subgraph, entry.outputs, *out.mutable_outputs());
    };
    if (entry.name.empty()) {
      describe(report);
    } else {
      v1::Signature& signature = *report.add_signatures();
      signature.set_name(entry.name);
      describe(signature);
    }
  }
  std::map<std::string_view, int64_t> counts;
  for (const Subgraph& subgraph : graph.subgraphs) {
    for (const Node& node : subgraph.nodes) ++counts[node.origin.type];
  }
  for (const auto& [type, count] : counts) {
    v1::OperatorUse& use = *report.add_operators();
    use.set_type(ToUtf8(type));
    use.set_count(count);
  }
}

void AddRequirements(const Graph& graph,
                     std::span<const Requirement> requirements,
                     v1::Report& report) {
  for (const Requirement& requirement : requirements) {
    v1::Requirement& out = *report.add_requirements();
    out.set_runtime(requirement.runtime);
    out.set_version(requirement.version);
    out.set_reason(ToUtf8(requirement.reason));
    SetLocation(graph, requirement.location, *out.mutable_location());
  }
}

}  // namespace assay
