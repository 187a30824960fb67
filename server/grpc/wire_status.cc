#include "server/grpc/wire_status.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "assay/internal/rpc_status.pb.h"
#include "backends/pool/refusal.h"
#include "base/text.h"

namespace assay {
namespace {

constexpr size_t kLongestMessage = 1000;
// Other headers, the names of ours, and the fields around the report.
constexpr size_t kOverhead = 700;

// gRPC writes other bytes of a message as "%XX".
size_t EncodedSize(const std::string& message) {
  return message.size() + 2 * std::ranges::count_if(message, [](char c) {
                            return c < ' ' || c > '~' || c == '%';
                          });
}

// Keeps the verdict and as many of its reasons as fit.
v1::Report Abridge(v1::Report report, size_t bytes) {
  v1::Report brief;
  brief.set_valid(report.valid());
  if (report.has_policy()) *brief.mutable_policy() = report.policy();
  brief.set_format(report.format());
  brief.set_size_bytes(report.size_bytes());
  brief.set_omitted_findings(report.omitted_findings() +
                             report.findings_size());
  for (v1::Finding& finding : *report.mutable_findings()) {
    if (finding.severity() == v1::WARNING) continue;
    *brief.add_findings() = std::move(finding);
    if (brief.ByteSizeLong() > bytes) {
      brief.mutable_findings()->RemoveLast();
      break;
    }
    brief.set_omitted_findings(brief.omitted_findings() - 1);
  }
  return brief;
}

}  // namespace

WireStatus ToWireStatus(const absl::Status& status, size_t metadata_bytes) {
  WireStatus wire;
  wire.message =
      ToUtf8(std::string(status.message().substr(0, kLongestMessage)));
  if (status.message().size() > kLongestMessage) wire.message += "...";
  std::optional<v1::Report> report = ReportOf(status);
  if (!report) return wire;

  // Details repeat the message, and may travel in base64.
  const size_t left = std::max(metadata_bytes, kDefaultMetadataBytes) -
                      kOverhead - EncodedSize(wire.message);
  const size_t room = left / 4 * 3 - wire.message.size();
  if (report->ByteSizeLong() > room) report = Abridge(*std::move(report), room);

  internal::RpcStatus details;
  details.set_code(status.raw_code());
  details.set_message(wire.message);
  details.add_details()->PackFrom(*report);
  wire.details = details.SerializeAsString();
  return wire;
}

}  // namespace assay
