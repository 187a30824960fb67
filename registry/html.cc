#include "registry/html.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "registry/graph_drawing.h"
#include "registry/policy.h"
#include "validator/report/render_report.h"

namespace assay {
namespace {

constexpr char kHead[] = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --line: #8888; --tone: #888 }
body { font: 15px/1.45 system-ui, sans-serif; margin: 1rem 1.5rem; overflow-wrap: anywhere }
h1 { font-size: 1.2rem; border-left: .4rem solid var(--tone); padding-left: .7rem }
.accepted { --tone: #2a9d4b } .ERROR { --tone: #e0323c } .WARNING { --tone: #d18b00 }
.TARGET, .POLICY { --tone: #a64fd6 }
.panes { display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 6fr); gap: 1.2rem }
.panes > div { max-height: calc(100vh - 6rem); overflow: auto }
@media (max-width: 55rem), print { .panes { display: block } }
@media print { .panes > div { max-height: none } }
.finding { border-left: .25rem solid var(--tone); padding: .4rem .7rem; margin-bottom: .7rem;
  background: color-mix(in srgb, var(--tone) 9%, Canvas) }
.finding p { margin: .2rem 0 } .hint { opacity: .75 }
.finding:target { outline: 2px solid var(--tone); outline-offset: -2px }
pre { font-size: 12.5px; white-space: pre-wrap }
.graphs { border: 1px solid var(--line); border-radius: 6px }
h2 { font-size: .95rem; margin: .6rem .8rem 0 }
svg { font: 11px ui-monospace, monospace; text-anchor: middle; fill: CanvasText }
svg path { fill: none; stroke: #888 } .detail { opacity: .7 }
svg rect { fill: color-mix(in srgb, var(--tone) 10%, Canvas); stroke: var(--tone) }
svg .port rect { fill: Canvas }
svg a rect { fill: color-mix(in srgb, var(--tone) 30%, Canvas); stroke-width: 2.5 }
svg g { scroll-margin: 30vh 12rem } svg g:target rect { stroke-width: 5 }
</style>
)";

std::string FindingHtml(const v1::Report& report, int index,
                        const std::string& prefix) {
  const v1::Finding& finding = report.findings(index);
  const v1::Location& location = finding.location();
  std::string place = HtmlText(LocationText(location));
  if (location.has_operator_() && !report.graphs().empty()) {
    place = absl::StrFormat(
        R"(<a href="#%s">%s</a>)",
        AnchorOf(prefix, location.subgraph(), location.operator_()), place);
  }
  const std::string& severity = v1::Severity_Name(finding.severity());
  return absl::StrFormat(
      "<div class=\"finding %s\" id=\"%sfinding-%d\"><b>%s [%s]</b> "
      "%s<p>%s</p><p class=\"hint\">%s</p></div>\n",
      severity, prefix, index, absl::AsciiStrToLower(severity),
      HtmlText(finding.rule()), place, HtmlText(finding.message()),
      HtmlText(finding.hint()));
}

std::string GraphHtml(const v1::Report& report, const v1::GraphOutline& graph,
                      const std::string& prefix) {
  std::string heading =
      absl::StrCat("subgraph ", graph.subgraph(),
                   graph.name().empty() ? "" : " " + Quote(graph.name()), ": ",
                   CountOf(graph.operators_size(), "operator"));
  if (graph.omitted_operators() > 0)
    absl::StrAppend(&heading, ", and ", graph.omitted_operators(),
                    " more that are not drawn");
  return absl::StrCat("<h2>", HtmlText(heading), "</h2>\n",
                      DrawGraph(report, graph, prefix));
}

std::string ReportHtml(const v1::Report& report, const std::string& prefix) {
  std::string html =
      absl::StrFormat("<h1 class=\"%s\">%s</h1>\n<div class=\"panes\"><div>\n",
                      IsAccepted(report) ? "accepted" : "ERROR",
                      HtmlText(RenderVerdict(report, Palette())));
  for (int i = 0; i < report.findings_size(); ++i)
    html += FindingHtml(report, i, prefix);
  if (report.omitted_findings() > 0)
    absl::StrAppend(&html, "<p>",
                    CountOf(report.omitted_findings(), "more finding"),
                    " left out</p>\n");
  absl::StrAppend(&html, "<pre>", HtmlText(RenderDetails(report, Palette())),
                  "</pre></div>\n");
  if (report.graphs().empty()) return html + "</div>\n";
  html += "<div class=\"graphs\">";
  for (const v1::GraphOutline& graph : report.graphs())
    html += GraphHtml(report, graph, prefix);
  return html + "</div></div>\n";
}

}  // namespace

std::string RenderHtml(std::span<const v1::Report> reports,
                       std::span<const std::string> failures) {
  std::string html = absl::StrCat(
      kHead, "<title>Assay report",
      reports.size() == 1 ? HtmlText(" " + Escape(reports[0].file())) : "",
      "</title>\n");
  for (const std::string& failure : failures)
    absl::StrAppend(&html, "<h1 class=\"ERROR\">", HtmlText(failure),
                    "</h1>\n");
  for (size_t i = 0; i < reports.size(); ++i)
    html += ReportHtml(reports[i], absl::StrCat("m", i, "-"));
  return html;
}

}  // namespace assay
