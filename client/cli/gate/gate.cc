#include "client/cli/gate/gate.h"

#include <chrono>
#include <cstdint>
#include <map>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "client/cli/gate/artifacts.h"
#include "client/cli/gate/signature.h"
#include "client/cli/io/files.h"
#include "server/log.h"
#include "validator/report/render_report.h"

namespace assay::cli {
namespace {

constexpr char kVerdictTag[] = "assay.verdict";
constexpr char kSealTag[] = "assay.seal";
// Older MLflow servers take no longer tag.
constexpr size_t kLongestTag = 5000;

struct Verdict {
  std::string word = "skipped";
  std::string report;
  std::string rule_set;
};

// Whoever registers a version can set its tags, and copying a version copies
// them. So only this shows that a verdict is the gate's, and is of this
// version.
std::string SealOf(const Gate& gate, const ModelVersion& version,
                   const std::string& verdict) {
  return Sign(
      gate.secret,
      absl::StrJoin(
          {std::string("verdict"), verdict, version.version, version.created,
           gate.policy ? gate.policy->Digest() : "", gate.alias, version.name},
          "\n"));
}

absl::StatusOr<Verdict> Examine(const Gate& gate, const ModelVersion& version) {
  v1::ValidateOptions options;
  if (gate.policy) gate.policy->Extend(options);
  Verdict verdict;
  absl::Status status = ForEachModel(
      gate.mlflow, version, gate.limits, [&](const ModelFiles& files) {
        absl::StatusOr<v1::Report> report = gate.server.Validate(
            ForUpload(files), options, {.timeout = std::chrono::hours(2)});
        if (!report.ok()) {
          const bool lies_with_model =
              absl::StrContains(report.status().message(), "--max-model-") ||
              absl::StrContains(report.status().message(), "--max-run-seconds");
          return lies_with_model
                     ? report.status()
                     : absl::UnavailableError(absl::StrCat(
                           "the Assay server: ", report.status().message()));
        }
        if (gate.policy) gate.policy->Apply({}, *report);
        if (verdict.word != "failed")
          verdict.word = IsAccepted(*report) ? "passed" : "failed";
        absl::StrAppend(&verdict.report, RenderVerdict(*report, Palette()),
                        RenderFindings(*report, Palette()));
        verdict.rule_set = report->rule_set();
        return absl::OkStatus();
      });
  if (absl::IsUnavailable(status)) return status;
  if (!status.ok()) return Verdict{"failed", std::string(status.message())};
  if (verdict.report.empty())
    verdict.report = "the version has no ONNX or TFLite model";
  return verdict;
}

// It never moves back, in whatever order versions are judged.
absl::Status UpdateAlias(const Gate& gate, const ModelVersion& version,
                         bool has_passed) {
  int64_t number = 0;
  if (gate.alias.empty() || !absl::SimpleAtoi(version.version, &number))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t holder,
                   gate.mlflow.GetAlias(version.name, gate.alias));
  if (has_passed && holder < number)
    return gate.mlflow.SetAlias(version, gate.alias);
  if (!has_passed && holder == number)
    return gate.mlflow.DeleteAlias(version.name, gate.alias);
  return absl::OkStatus();
}

}  // namespace

absl::Status Gate::Judge(const ModelVersion& version) const {
  std::map<std::string, std::string> tags = version.tags;
  if (!version.is_ready ||
      tags[kSealTag] == SealOf(*this, version, tags[kVerdictTag]))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const Verdict verdict, Examine(*this, version));
  RETURN_IF_ERROR(mlflow.SetTag(version, "assay.report",
                                verdict.report.substr(0, kLongestTag)));
  if (!verdict.rule_set.empty())
    RETURN_IF_ERROR(mlflow.SetTag(version, "assay.rule_set", verdict.rule_set));
  RETURN_IF_ERROR(mlflow.SetTag(version, kVerdictTag, verdict.word));
  RETURN_IF_ERROR(UpdateAlias(*this, version, verdict.word == "passed"));
  // Last, so that a gate that stops halfway starts over.
  RETURN_IF_ERROR(
      mlflow.SetTag(version, kSealTag, SealOf(*this, version, verdict.word)));
  Log(LogLevel::kInfo, "version_judged",
      {{"model", version.name},
       {"version", version.version},
       {"verdict", verdict.word}});
  return absl::OkStatus();
}

}  // namespace assay::cli
