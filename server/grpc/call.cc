#include "server/grpc/call.h"

#include <grpc/grpc_security_constants.h>

#include <string>
#include <string_view>

#include "absl/strings/numbers.h"
#include "server/grpc/wire_status.h"

namespace assay {
namespace {

Caller CallerOf(grpc::ServerContextBase& context) {
  using std::chrono::system_clock;
  Caller caller = {.has_left = [&context] { return context.IsCancelled(); }};
  // No deadline is the end of time, which the other clock could not hold.
  const system_clock::time_point now = system_clock::now();
  if (context.deadline() < now + std::chrono::years(1)) {
    caller.deadline = Clock::now() + (context.deadline() - now);
  }
  return caller;
}

std::string_view HeaderOf(const grpc::ServerContextBase& context,
                          const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

// A client that has raised its limit may say so, and gets longer reports.
size_t MetadataBytesOf(const grpc::ServerContextBase& context) {
  size_t bytes = 0;
  return absl::SimpleAtoi(
             std::string(HeaderOf(context, "assay-max-metadata-bytes")), &bytes)
             ? bytes
             : kDefaultMetadataBytes;
}

std::string CertifiedNameOf(const grpc::ServerContextBase& context) {
  const std::vector<grpc::string_ref> names =
      context.auth_context()->FindPropertyValues(
          GRPC_X509_SUBJECT_PROPERTY_NAME);
  return names.empty() ? "" : std::string(names[0].data(), names[0].size());
}

}  // namespace

grpc::Status HandleCall(Engine& engine, const char* method,
                        grpc::ServerContextBase& context, CallBody body) {
  const std::string_view given_id = HeaderOf(context, kRequestIdHeader);
  const Call call = {.method = method,
                     .request_id = RequestIdFor(given_id),
                     .authorization = HeaderOf(context, "authorization"),
                     .certified_name = engine.access().tls() != nullptr
                                           ? CertifiedNameOf(context)
                                           : "",
                     .peer = [&context] { return context.peer(); },
                     .caller = CallerOf(context)};
  const absl::Status status = HandleCall(engine, call, body);
  if (status.ok()) return grpc::Status::OK;

  context.AddTrailingMetadata(kRequestIdHeader, call.request_id);
  const WireStatus wire = ToWireStatus(status, MetadataBytesOf(context));
  return {static_cast<grpc::StatusCode>(status.code()), wire.message,
          wire.details};
}

}  // namespace assay
