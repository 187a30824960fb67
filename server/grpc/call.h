#ifndef ASSAY_SERVER_GRPC_CALL_H_
#define ASSAY_SERVER_GRPC_CALL_H_

#include <grpcpp/server_context.h>
#include <grpcpp/support/status.h>
#include <grpcpp/support/sync_stream.h>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "server/call.h"
#include "server/engine.h"

namespace assay {

// HandleCall(), with the call's headers, deadline and cancellation.
grpc::Status HandleCall(Engine& engine, const char* method,
                        grpc::ServerContextBase& context, CallBody body);

// For a unary method that is served as a stream, so that a call which is turned
// away never has its request read. `answer` takes the request and the Caller,
// and returns a StatusOr of the response.
template <typename Request, typename Response, typename Answer>
grpc::Status HandleUnary(Engine& engine, const char* method,
                         grpc::ServerContext& context,
                         grpc::ServerUnaryStreamer<Request, Response>& stream,
                         const Answer& answer) {
  return HandleCall(engine, method, context, [&](const Caller& caller) {
    Request request;
    if (!stream.Read(&request))
      return absl::InvalidArgumentError("no well-formed request arrived");
    ASSIGN_OR_RETURN(const Quota::Lease held,
                     engine.pending_bytes().Take(request.ByteSizeLong()));
    ASSIGN_OR_RETURN(const Response response, answer(request, caller));
    stream.WriteLast(response, {});
    return absl::OkStatus();
  });
}

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_CALL_H_
