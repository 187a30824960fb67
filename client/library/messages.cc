#include "client/library/messages.h"

#include <google/protobuf/any.pb.h>
#include <google/protobuf/unknown_field_set.h>

#include <utility>

#include "absl/strings/cord.h"

namespace assay::client {
namespace {

using google::protobuf::UnknownField;

constexpr char kReportUrl[] = "type.googleapis.com/assay.v1.Report";
// In google.rpc.Status, whose generated code is not part of Protobuf.
constexpr int kDetailsField = 3;

}  // namespace

std::optional<v1::Report> ReportOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kReportUrl);
  v1::Report report;
  if (!payload || !report.ParseFromString(std::string(*payload))) {
    return std::nullopt;
  }
  return report;
}

absl::Status WithDetails(absl::Status status, const std::string& rpc_status) {
  google::protobuf::UnknownFieldSet fields;
  if (!fields.ParseFromString(rpc_status)) return status;
  for (int i = 0; i < fields.field_count(); ++i) {
    const UnknownField& field = fields.field(i);
    google::protobuf::Any detail;
    if (field.number() == kDetailsField &&
        field.type() == UnknownField::TYPE_LENGTH_DELIMITED &&
        detail.ParseFromString(field.length_delimited())) {
      status.SetPayload(detail.type_url(), absl::Cord(detail.value()));
    }
  }
  return status;
}

v1::TensorHeader HeaderOf(const Tensor& tensor) {
  v1::TensorHeader header;
  header.set_name(tensor.name);
  header.set_dtype(tensor.dtype);
  header.mutable_shape()->Assign(tensor.shape.begin(), tensor.shape.end());
  header.set_size_bytes(std::ssize(tensor.data));
  return header;
}

v1::RunOptions OptionsOf(const RunRequest& request) {
  v1::RunOptions options;
  options.set_backend(request.backend);
  options.set_signature(request.signature);
  for (const Tensor& input : request.inputs) {
    *options.add_inputs() = HeaderOf(input);
  }
  for (const std::string& name : request.outputs) options.add_outputs(name);
  return options;
}

void SetInputs(std::span<const Tensor> inputs, v1::TrialOptions& options) {
  options.clear_inputs();
  for (const Tensor& input : inputs) *options.add_inputs() = HeaderOf(input);
}

absl::StatusOr<RunResult> ResultOf(const v1::RunSummary& summary,
                                   std::string_view data) {
  RunResult result{
      .placement = {summary.placement().begin(), summary.placement().end()}};
  for (const v1::TensorHeader& header : summary.outputs()) {
    const auto size = static_cast<size_t>(header.size_bytes());
    if (size > data.size()) {
      return absl::DataLossError("the server's answer ends inside an output");
    }
    result.outputs.push_back(
        {.name = header.name(),
         .dtype = header.dtype(),
         .shape = {header.shape().begin(), header.shape().end()},
         .data = std::string(data.substr(0, size))});
    data.remove_prefix(size);
  }
  return result;
}

}  // namespace assay::client
