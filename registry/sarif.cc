#include "registry/sarif.h"

#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/digest.h"
#include "base/json_writer.h"
#include "registry/policy.h"
#include "validator/report/registry.h"
#include "validator/report/render_report.h"

namespace assay {
namespace {

constexpr char kSchema[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
    "sarif-schema-2.1.0.json";

// To SARIF, braces hold placeholders and brackets links. Only a name can have
// brackets with a parenthesis after them.
std::string Message(const std::string& text) {
  return JsonObject(
      {{"text", JsonString(absl::StrReplaceAll(
                    text, {{"{", "{{"}, {"}", "}}"}, {"](", "\\]("}}))}});
}

std::string UriOf(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path.empty() ? "model" : path) {
    if (absl::ascii_isalnum(c) || absl::StrContains("/-._~", c)) {
      uri += static_cast<char>(c);
    } else {
      absl::StrAppendFormat(&uri, "%%%02X", c);
    }
  }
  return uri;
}

std::string RuleOf(const std::string& id) {
  const RuleInfo* rule = FindRule(id);
  // A newer server may know more rules.
  if (rule == nullptr) return JsonObject({{"id", JsonString(id)}});
  return JsonObject(
      {{"id", JsonString(id)},
       {"shortDescription", Message(rule->checks)},
       {"fullDescription", Message(absl::StrCat(rule->checks, " ", rule->why))},
       {"help", Message(rule->fix)}});
}

std::string ResultOf(const v1::Report& report, const v1::Finding& finding) {
  const std::string place = LocationText(finding.location());
  const std::string file =
      JsonObject({{"artifactLocation",
                   JsonObject({{"uri", JsonString(UriOf(report.file()))}})},
                  // Code scanning needs a region, and a model has no lines.
                  {"region", R"({"startLine":1})"}});
  const std::string part =
      JsonArray({JsonObject({{"fullyQualifiedName", JsonString(place)}})});
  return JsonObject(
      {{"ruleId", JsonString(finding.rule())},
       {"level",
        JsonString(finding.severity() == v1::WARNING ? "warning" : "error")},
       {"message",
        Message(absl::StrCat(place, place.empty() ? "" : ": ",
                             finding.message(), ". ", finding.hint()))},
       {"locations", JsonArray({JsonObject(
                         {{"physicalLocation", file},
                          {"logicalLocations", place.empty() ? "" : part}})})},
       {"partialFingerprints",
        JsonObject(
            {{"assay/v1", JsonString(DigestOf(absl::StrCat(
                              finding.rule(), place, finding.message())))}})},
       {"properties", JsonObject({{"severity", JsonString(v1::Severity_Name(
                                                   finding.severity()))}})}});
}

}  // namespace

std::string RenderSarif(std::span<const v1::Report> reports,
                        std::span<const std::string> failures) {
  std::set<std::string> rules;
  std::set<std::string> artifacts;
  std::vector<std::string> results;
  for (const v1::Report& report : reports) {
    artifacts.insert(JsonObject(
        {{"location", JsonObject({{"uri", JsonString(UriOf(report.file()))}})},
         {"length", absl::StrCat(report.size_bytes())},
         {"properties",
          JsonObject({{"accepted", IsAccepted(report) ? "true" : "false"},
                      {"omittedFindings",
                       absl::StrCat(report.omitted_findings())}})}}));
    for (const v1::Finding& finding : report.findings()) {
      rules.insert(RuleOf(finding.rule()));
      results.push_back(ResultOf(report, finding));
    }
  }
  std::vector<std::string> notifications;
  for (const std::string& failure : failures)
    notifications.push_back(
        JsonObject({{"level", R"("error")"}, {"message", Message(failure)}}));
  const std::string driver =
      JsonObject({{"name", R"("Assay")"},
                  {"version", JsonString(ASSAY_VERSION)},
                  {"rules", JsonArray({rules.begin(), rules.end()})}});
  const std::string invocation =
      JsonObject({{"executionSuccessful", failures.empty() ? "true" : "false"},
                  {"toolExecutionNotifications", JsonArray(notifications)}});
  const std::string run = JsonObject(
      {{"tool", JsonObject({{"driver", driver}})},
       {"invocations", JsonArray({invocation})},
       {"artifacts", JsonArray({artifacts.begin(), artifacts.end()})},
       {"results", JsonArray(results)}});
  return JsonObject({{"$schema", JsonString(kSchema)},
                     {"version", R"("2.1.0")"},
                     {"runs", JsonArray({run})}}) +
         "\n";
}

}  // namespace assay
