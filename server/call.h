#ifndef ASSAY_SERVER_CALL_H_
#define ASSAY_SERVER_CALL_H_

#include <functional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "backends/pool/caller.h"
#include "validator/ir/limits.h"

namespace assay {

class Engine;

// What a transport knows of a call before it reads the request.
struct Call {
  // An RPC's name. An HTTP route goes by the RPC that does the same, and so
  // needs the same scope.
  const char* method;
  // From RequestIdFor().
  std::string request_id;
  // The header's value, if there is one.
  std::string_view authorization;
  // The name in the client's verified certificate, if there is one.
  std::string certified_name;
  // The client's address.
  std::function<std::string()> peer;
  // Without its identity.
  Caller caller;
};

// In requests and in responses.
inline constexpr char kRequestIdHeader[] = "x-request-id";

// The header's value if it is fit for logs and headers, or else a new id.
std::string RequestIdFor(std::string_view header);

using CallBody = absl::FunctionRef<absl::Status(const Caller&)>;

// Runs `body` if the call is allowed and the server is not stopping. Counts the
// call and logs a failure; the log lines of `body` get the request's id.
absl::Status HandleCall(Engine& engine, const Call& call, CallBody body);

// For a request that has not all come within Limits::max_upload_seconds.
absl::Status TooSlowToArrive(const Limits& limits);

}  // namespace assay

#endif  // ASSAY_SERVER_CALL_H_
