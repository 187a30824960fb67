#include "server/grpc/call.h"

#include <string>

#include "absl/strings/numbers.h"
#include "base/status_macros.h"
#include "server/engine.h"
#include "server/grpc/wire_status.h"
#include "server/log.h"

namespace assay {
namespace {

Caller CallerOf(grpc::ServerContext& context) {
  using std::chrono::system_clock;
  Caller caller = {.has_left = [&context] { return context.IsCancelled(); }};
  // No deadline is the end of time, which the other clock could not hold.
  const system_clock::time_point now = system_clock::now();
  if (context.deadline() < now + std::chrono::years(1)) {
    caller.deadline = Clock::now() + (context.deadline() - now);
  }
  return caller;
}

// A client that has raised its limit may say so, and gets longer reports.
size_t MetadataBytesOf(const grpc::ServerContext& context) {
  const auto found = context.client_metadata().find("assay-max-metadata-bytes");
  size_t bytes = 0;
  return found != context.client_metadata().end() &&
                 absl::SimpleAtoi({found->second.data(), found->second.size()},
                                  &bytes)
             ? bytes
             : kDefaultMetadataBytes;
}

bool IsOurFault(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsDataLoss(status) ||
         absl::IsUnknown(status);
}

}  // namespace

grpc::Status HandleCall(Engine& engine, const char* method,
                        grpc::ServerContext& context, CallBody body) {
  return HandleProbe(engine, method, context, [&](const Caller& caller) {
    ASSIGN_OR_RETURN(const Admission::Pass pass, engine.admission().Admit());
    return body(caller);
  });
}

grpc::Status HandleProbe(Engine& engine, const char* method,
                         grpc::ServerContext& context, CallBody body) {
  const Clock::time_point start = Clock::now();
  const absl::Status status = body(CallerOf(context));
  engine.metrics().RecordCall(method, status.code(), Clock::now() - start);
  if (status.ok()) return grpc::Status::OK;

  const WireStatus wire = ToWireStatus(status, MetadataBytesOf(context));
  Log(IsOurFault(status) ? LogLevel::kError : LogLevel::kInfo, "call_failed",
      {{"method", method},
       {"peer", context.peer()},
       {"code", absl::StatusCodeToString(status.code())},
       {"error", wire.message}});
  return {static_cast<grpc::StatusCode>(status.code()), wire.message,
          wire.details};
}

}  // namespace assay
