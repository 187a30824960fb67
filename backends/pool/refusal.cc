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
  std::string message = "the model is invalid";
  const auto error =
      std::ranges::find(report.findings(), v1::ERROR, &v1::Finding::severity);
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
