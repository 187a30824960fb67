#include "validator/report/render_report.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "validator/report/render_trials.h"

namespace assay {
namespace {

using Lines = std::vector<std::string>;
using TensorInfos = google::protobuf::RepeatedPtrField<v1::TensorInfo>;

constexpr int kLabelWidth = 11;

std::string Heading(const v1::Finding& finding, const Palette& palette) {
  const std::string rule = absl::StrCat("[", finding.rule(), "]");
  switch (finding.severity()) {
    case v1::WARNING:
      return palette.Yellow("warning" + rule);
    case v1::TARGET:
      return palette.Magenta("target" + rule);
    case v1::POLICY:
      return palette.Magenta("policy" + rule);
    default:
      return palette.Red("error" + rule);
  }
}

std::string FindingText(const v1::Finding& finding, const Palette& palette) {
  v1::Location place = finding.location();
  // Most messages name their tensor themselves.
  if (absl::StrContains(finding.message(),
                        place.has_tensor()
                            ? absl::StrCat("tensor ", place.tensor())
                            : Quote(place.tensor_name()))) {
    place.clear_tensor();
    place.clear_tensor_name();
  }
  const std::string location = LocationText(place);
  std::string text =
      absl::StrCat(Heading(finding, palette),
                   location.empty() ? "" : " " + palette.Bold(location),
                   ":\n  ", finding.message(), "\n");
  if (!finding.hint().empty()) {
    absl::StrAppend(&text, "  ", palette.Cyan("hint:"), " ", finding.hint(),
                    "\n");
  }
  return text;
}

void AddTensorRows(const TensorInfos& tensors, const Lines& leading_cells,
                   TextRows& rows) {
  for (const v1::TensorInfo& tensor : tensors) {
    Lines& row = rows.emplace_back(leading_cells);
    row.insert(row.end(),
               {Quote(tensor.name()), tensor.dtype(), ShapeText(tensor),
                QuantizationText(tensor.quantization())});
  }
}

Lines TensorLines(const TensorInfos& tensors) {
  TextRows rows;
  AddTensorRows(tensors, {}, rows);
  return AlignColumns(rows);
}

Lines SignatureLines(const v1::Report& report) {
  Lines lines;
  for (const v1::Signature& signature : report.signatures()) {
    lines.push_back(Quote(signature.name()));
    TextRows rows;
    AddTensorRows(signature.inputs(), {"  in"}, rows);
    AddTensorRows(signature.outputs(), {"  out"}, rows);
    std::ranges::move(AlignColumns(rows), std::back_inserter(lines));
  }
  return lines;
}

Lines OperatorLines(const v1::Report& report) {
  constexpr size_t kLongestLine = 66;
  Lines lines;
  for (const v1::OperatorUse& use : report.operators()) {
    const std::string item = absl::StrCat(use.count(), " ", Escape(use.type()));
    if (!lines.empty()) lines.back() += ",";
    if (lines.empty() || lines.back().size() + item.size() >= kLongestLine) {
      lines.push_back(item);
    } else {
      lines.back() += " " + item;
    }
  }
  return lines;
}

Lines BatchingLines(const v1::Batching& batching) {
  // An older server does not say.
  if (!batching.has_batchable()) return {};
  return {batching.batchable() ? "requests can be joined along the first axis"
                               : absl::StrCat("none: ", batching.reason())};
}

Lines CostLines(const v1::Cost& cost) {
  const char* bound = cost.lower_bound() ? "at least " : "";
  return {absl::StrCat(CountOf(cost.parameters(), "parameter"), ", ", bound,
                       CountOf(cost.macs(), "multiply-add")),
          absl::StrCat(bound, HumanBytes(cost.peak_activation_bytes()),
                       " of activations at the peak")};
}

Lines RequirementLines(const v1::Report& report) {
  TextRows rows;
  for (const v1::Requirement& requirement : report.requirements()) {
    v1::Location brief = requirement.location();
    // The reason names it.
    brief.clear_operator_type();
    const std::string location = LocationText(brief);
    rows.push_back(
        {requirement.runtime(),
         requirement.version().empty() ? "none" : requirement.version(),
         requirement.reason() + (location.empty() ? "" : ", at " + location)});
  }
  return AlignColumns(rows);
}

Lines TargetLines(const v1::Report& report, const Palette& palette) {
  TextRows rows;
  for (const v1::TargetVerdict& target : report.targets()) {
    rows.push_back({Escape(target.name()), target.met()
                                               ? palette.Green("met")
                                               : palette.Magenta("missed")});
  }
  return AlignColumns(rows);
}

Lines BackendLines(const v1::Report& report, const Palette& palette) {
  TextRows rows;
  for (const v1::BackendVerdict& backend : report.backends()) {
    rows.push_back({backend.name(), backend.runnable()
                                        ? palette.Green("runs")
                                        : palette.Yellow("does not run")});
    for (const std::string& reason : backend.reasons()) {
      rows.push_back({"", "- " + reason});
    }
    for (const v1::Fallback& fallback : backend.fallbacks()) {
      rows.push_back(
          {"", absl::StrFormat("- %d %s on %s: %s", fallback.count(),
                               Escape(fallback.operator_type()),
                               fallback.backend(), fallback.reason())});
    }
  }
  return AlignColumns(rows);
}

// `lines` to the right of `label`. Nothing if there are none.
std::string Section(const char* label, const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    absl::StrAppendFormat(&text, "  %-*s %s\n", kLabelWidth,
                          text.empty() ? label : "", line);
  }
  return text;
}

}  // namespace

std::string LocationText(const v1::Location& location) {
  Lines parts;
  if (location.has_subgraph()) {
    parts.push_back(absl::StrCat("subgraph ", location.subgraph()));
    if (!location.subgraph_name().empty()) {
      absl::StrAppend(&parts.back(), " (", Escape(location.subgraph_name()),
                      ")");
    }
  }
  if (location.has_operator_()) {
    parts.push_back(absl::StrCat("operator ", location.operator_()));
    if (!location.operator_type().empty()) {
      absl::StrAppend(&parts.back(), " (", Escape(location.operator_type()),
                      ")");
    }
    if (!location.operator_name().empty()) {
      absl::StrAppend(&parts.back(), " ", Quote(location.operator_name()));
    }
  }
  if (location.has_tensor() || !location.tensor_name().empty()) {
    parts.emplace_back("tensor");
    if (location.has_tensor())
      absl::StrAppend(&parts.back(), " ", location.tensor());
    if (!location.tensor_name().empty()) {
      absl::StrAppend(&parts.back(), " ", Quote(location.tensor_name()));
    }
  }
  return absl::StrJoin(parts, ", ");
}

std::string RenderVerdict(const v1::Report& report, const Palette& palette) {
  Lines parts = {report.valid() ? palette.Green("valid")
                                : palette.Red("invalid")};
  if (report.valid() && report.has_policy()) {
    parts.push_back(report.policy().met()
                        ? "meets the policy"
                        : palette.Magenta("refused by the policy"));
  }
  for (const auto& [severity, noun] :
       {std::pair(v1::ERROR, "error"), std::pair(v1::WARNING, "warning"),
        std::pair(v1::TARGET, "target finding"),
        std::pair(v1::POLICY, "policy finding")}) {
    const int64_t count =
        std::ranges::count(report.findings(), severity, &v1::Finding::severity);
    if (count > 0) parts.push_back(CountOf(count, noun));
  }
  return absl::StrCat(
      report.file().empty() ? "" : palette.Bold(Escape(report.file())) + ": ",
      absl::StrJoin(parts, ", "), " (", report.format(),
      report.format().empty() ? "" : ", ", HumanBytes(report.size_bytes()),
      ")\n");
}

std::string ShapeText(const v1::TensorInfo& tensor) {
  if (tensor.unknown_rank()) return "[any rank]";
  Lines extents;
  for (int axis = 0; axis < tensor.shape_size(); ++axis) {
    if (axis < tensor.symbols_size() && !tensor.symbols(axis).empty()) {
      extents.push_back(Escape(tensor.symbols(axis)));
    } else {
      extents.push_back(
          tensor.shape(axis) < 0 ? "?" : absl::StrCat(tensor.shape(axis)));
    }
  }
  return absl::StrCat("[", absl::StrJoin(extents, ","), "]");
}

std::string QuantizationText(const v1::Quantization& quantization) {
  if (quantization.scales().empty()) return "";
  if (quantization.scales_size() > 1) {
    return absl::StrCat(CountOf(quantization.scales_size(), "scale"),
                        " along axis ", quantization.axis());
  }
  return absl::StrCat(
      "scale ", quantization.scales(0), ", zero point ",
      quantization.zero_points().empty() ? 0 : quantization.zero_points(0));
}

std::string RenderFindings(const v1::Report& report, const Palette& palette) {
  std::string text;
  for (const v1::Finding& finding : report.findings()) {
    absl::StrAppend(&text, FindingText(finding, palette), "\n");
  }
  if (report.omitted_findings() > 0) {
    absl::StrAppend(&text, palette.Cyan("note:"), " ",
                    CountOf(report.omitted_findings(), "more finding"),
                    " left out (--max-findings)\n\n");
  }
  return text;
}

std::string RenderReport(const v1::Report& report, const Palette& palette) {
  return RenderFindings(report, palette) + RenderVerdict(report, palette) +
         RenderDetails(report, palette);
}

std::string RenderDetails(const v1::Report& report, const Palette& palette) {
  if (!report.valid()) return "";
  return absl::StrCat(Section("inputs", TensorLines(report.inputs())),
                      Section("outputs", TensorLines(report.outputs())),
                      Section("signatures", SignatureLines(report)),
                      Section("operators", OperatorLines(report)),
                      Section("cost", CostLines(report.cost())),
                      Section("batching", BatchingLines(report.batching())),
                      Section("requires", RequirementLines(report)),
                      Section("targets", TargetLines(report, palette)),
                      Section("backends", BackendLines(report, palette)),
                      Section("trial", TrialLines(report, palette)));
}

}  // namespace assay
