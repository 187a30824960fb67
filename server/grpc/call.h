#ifndef ASSAY_SERVER_GRPC_CALL_H_
#define ASSAY_SERVER_GRPC_CALL_H_

#include <grpcpp/server_context.h>
#include <grpcpp/support/status.h>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "backends/pool/caller.h"

namespace assay {

class Engine;

using CallBody = absl::FunctionRef<absl::Status(const Caller&)>;

// Runs `body` with the call's deadline and cancellation, counts the call, and
// logs a failure. Turns the call away if the server is stopping.
grpc::Status HandleCall(Engine& engine, const char* method,
                        grpc::ServerContext& context, CallBody body);

// The same for a question about health, which a stopping server still answers.
grpc::Status HandleProbe(Engine& engine, const char* method,
                         grpc::ServerContext& context, CallBody body);

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_CALL_H_
