// The least TFLite release, from the operators' versions.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "validator/report/fault.h"
#include "validator/targets/features.h"
#include "validator/targets/runtimes.h"
#include "validator/targets/tflite_releases.h"
#include "validator/targets/tflite_versions.h"
#include "validator/targets/walk.h"

namespace assay {
namespace {

constexpr VersionScheme kReleases = {"tflite", "TFLite", 3,
                                     kFirstTfliteRelease};
constexpr char kConvertAgain[] =
    "Convert the model again, so that a runtime which is too old refuses it "
    "at once.";

void AddOperator(const NodeView& op, const Location& at, Demands& demands,
                 RemarkGroups& understated) {
  const Origin& origin = op.node().origin;
  int version = std::max(origin.version, 1);
  if (const TfliteForm* form = FindTfliteForm(op);
      form != nullptr && form->version > version) {
    understated.Add(
        {Rule::kVersionMinRuntime, at,
         absl::StrFormat("%s is version %d, but the file states version %d",
                         form->feature.Describe(op), form->version,
                         origin.version),
         "", kConvertAgain});
    version = form->version;
  }
  const std::string name =
      absl::StrCat("version ", version, " of ", OperatorName(origin));
  if (const std::optional<Version> release =
          FirstTfliteRelease(origin, version)) {
    demands.Require(*release, {Rule::kVersionMinRuntime, at, name});
  } else if (origin.custom) {
    demands.RefuseUnlessExtended(
        "custom operators",
        {Rule::kVersionOpSupported, at,
         "TFLite's standard resolver lacks " + OperatorName(origin), "",
         origin.type.starts_with("Flex")
             ? "Link the Flex delegate into the application, or convert the "
               "model with builtin operators only."
             : "Register the operator in the application, or replace it with "
               "builtin operators."});
  } else {
    demands.Refuse({Rule::kVersionOpSupported, at,
                    "no TFLite release that Assay knows has " + name});
  }
}

absl::Status CheckStatedRuntime(std::string_view text, const Demands& demands) {
  const std::optional<Version> stated =
      ParseVersion(text.substr(0, text.find('\0')));
  if (!stated || *stated >= demands.LeastVersion()) return absl::OkStatus();
  return WithHint(
      Fault(Rule::kVersionMinRuntime,
            "the file's min_runtime_version is %s, but its "
            "operators need TFLite %s",
            demands.Format(*stated), demands.Format(demands.LeastVersion())),
      kConvertAgain);
}

}  // namespace

Demands TfliteDemands(const Graph& graph, Findings& findings) {
  Demands demands(kReleases);
  RemarkGroups understated;
  ForEachOperator(graph, [&](const NodeView& op, const Location& at) {
    AddOperator(op, at, demands, understated);
  });
  understated.Report(Severity::kWarning, findings);
  findings.Warn(CheckStatedRuntime(graph.stated_runtime, demands));
  return demands;
}

}  // namespace assay
