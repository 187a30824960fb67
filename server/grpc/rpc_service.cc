#include "server/grpc/rpc_service.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/support/method_handler.h>

#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "server/call.h"
#include "server/grpc/wire_status.h"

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

std::string CertifiedNameOf(const grpc::ServerContext& context) {
  const std::vector<grpc::string_ref> names =
      context.auth_context()->FindPropertyValues(
          GRPC_X509_SUBJECT_PROPERTY_NAME);
  return names.empty() ? "" : std::string(names[0].data(), names[0].size());
}

// A client that has raised its limit may say so, and gets longer reports.
size_t MetadataBytesOf(const RpcStream& stream) {
  size_t bytes = 0;
  return absl::SimpleAtoi(
             std::string(stream.header("assay-max-metadata-bytes")), &bytes)
             ? bytes
             : kDefaultMetadataBytes;
}

grpc::Status Handle(Engine& engine, const char* method, RpcStream& stream,
                    const RpcService::Body& body) {
  Call call = CallOf(engine, method, stream);
  Quota::Lease results(engine.pending_bytes());
  call.caller.reserve = [&results](int64_t bytes) {
    return results.Grow(bytes);
  };
  const absl::Status status = HandleCall(
      engine, call, [&](const Caller& caller) { return body(stream, caller); });
  if (status.ok()) return grpc::Status::OK;

  stream.context().AddTrailingMetadata(kRequestIdHeader, call.request_id);
  const WireStatus wire = ToWireStatus(status, MetadataBytesOf(stream));
  return {static_cast<grpc::StatusCode>(status.code()), wire.message,
          wire.details};
}

}  // namespace

Call CallOf(const Engine& engine, const char* method, const RpcStream& stream) {
  grpc::ServerContext& context = stream.context();
  return {.method = method,
          .request_id = RequestIdFor(stream.header(kRequestIdHeader)),
          .authorization = stream.header("authorization"),
          .certified_name =
              engine.access().certifies() ? CertifiedNameOf(context) : "",
          .peer = [&context] { return context.peer(); },
          .caller = CallerOf(context)};
}

void RpcService::AddStream(const char* method, Body body) {
  Add(method, [this, method, body = std::move(body)](RpcStream& stream) {
    return Handle(engine_, method, stream, body);
  });
}

// On the wire, every kind of call is a stream both ways.
void RpcService::Add(const char* method,
                     std::function<grpc::Status(RpcStream&)> handle) {
  using Handler =
      grpc::internal::TemplatedBidiStreamingHandler<RpcStream::Bytes, false>;
  const auto serve = [this, handle = std::move(handle)](
                         grpc::ServerContext* context,
                         RpcStream::Bytes* bytes) {
    RpcStream stream(*context, *bytes, engine_.limits(), watchdog_);
    return handle(stream);
  };
  AddMethod(new grpc::internal::RpcServiceMethod(
      paths_.emplace_back(absl::StrCat("/", name_, "/", method)).c_str(),
      grpc::internal::RpcMethod::BIDI_STREAMING, new Handler(serve)));
}

}  // namespace assay
