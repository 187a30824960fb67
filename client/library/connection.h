#ifndef ASSAY_CLIENT_LIBRARY_CONNECTION_H_
#define ASSAY_CLIENT_LIBRARY_CONNECTION_H_

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "assay/client.h"

namespace grpc {
class ClientContext;
class Status;
}  // namespace grpc

namespace assay::client {

// Whether a call may be made again when nobody knows if it took effect.
enum class Repeat { kSafe, kUnsafe };

// A channel, and what goes with each call on it. Immutable.
struct Connection {
  static Connection To(const std::string& address,
                       const ConnectionOptions& options);

  // Makes `attempt` with a new context, and again while another replica may
  // answer.
  absl::Status Call(
      Repeat repeat, const CallOptions& call,
      absl::FunctionRef<grpc::Status(grpc::ClientContext&)> attempt) const;

  std::shared_ptr<grpc::Channel> channel;
  std::string token;
  // The channel is known to accept long metadata.
  bool takes_long_reports = false;
};

}  // namespace assay::client

#endif  // ASSAY_CLIENT_LIBRARY_CONNECTION_H_
