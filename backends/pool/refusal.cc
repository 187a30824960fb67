#include "backends/pool/refusal.h"

#include <algorithm>
#include <string>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace assay {
namespace {

constexpr char kReportUrl[] = "type.googleapis.com/assay.v1.Report";

}  // namespace

absl::Status RefuseInvalidModel(const v1::Report& report) {
  std::string message =
      report.valid() ? "the policy refuses the model" : "the model is invalid";
  const auto error =
      std::ranges::find_if(report.findings(), [](const v1::Finding& finding) {
        return finding.severity() != v1::WARNING;
      });
  if (error != report.findings().end()) {
    absl::StrAppend(&message, ": ", error->rule(), ": ", error->message());
  }
  absl::Status status = absl::InvalidArgumentError(message);
  const std::string payload = report.SerializeAsString();
  status.SetPayload(kReportUrl, absl::Cord(payload));
  return status;
}

std::optional<v1::Report> ReportOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kReportUrl);
  v1::Report report;
  if (payload && report.ParseFromString(std::string(*payload))) return report;
  return std::nullopt;
}

}  // namespace assay
