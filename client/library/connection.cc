#include "client/library/connection.h"

#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <thread>

#include "absl/strings/ascii.h"
#include "client/library/messages.h"

namespace assay::client {
namespace {

using std::chrono::milliseconds;
using Clock = std::chrono::system_clock;

// A refusal's report travels as metadata, which gRPC holds to 8 KiB by default.
constexpr int kMaxMetadataBytes = 16 << 20;
// gRPC would wait up to two minutes to try a replica that has come back.
constexpr int kLongestReconnectMillis = 5000;

// Being turned away costs little, and may happen many times running when other
// threads take the turns of the other replicas.
constexpr int kMostAttempts = 20;
constexpr int kMostFailedConnections = 4;
constexpr milliseconds kLongestPause(50);

std::shared_ptr<grpc::ChannelCredentials> CredentialsFor(
    const std::optional<TlsOptions>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  return grpc::SslCredentials({.pem_root_certs = tls->authorities,
                               .pem_private_key = tls->private_key,
                               .pem_cert_chain = tls->certificate_chain});
}

// The server says this before it does any of the call's work.
bool WasTurnedAway(const absl::Status& status) {
  return status.message() == "the server is stopping";
}

absl::Status FromGrpc(const grpc::Status& status) {
  return WithDetails({static_cast<absl::StatusCode>(status.error_code()),
                      status.error_message()},
                     status.error_details());
}

void AddHeaders(const Connection& connection, grpc::ClientContext& context) {
  // Without this the server cuts a report to what any client accepts.
  if (connection.takes_long_reports) {
    context.AddMetadata("assay-max-metadata-bytes",
                        std::to_string(kMaxMetadataBytes));
  }
  if (!connection.token.empty()) {
    context.AddMetadata("authorization", "Bearer " + connection.token);
  }
}

}  // namespace

Connection Connection::To(const std::string& address,
                          const ConnectionOptions& options) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_MAX_METADATA_SIZE, kMaxMetadataBytes);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLongestReconnectMillis);
  arguments.SetLoadBalancingPolicyName("round_robin");
  return {.channel = grpc::CreateCustomChannel(
              address, CredentialsFor(options.tls), arguments),
          .token = options.token,
          .takes_long_reports = true};
}

absl::Status Connection::Call(
    Repeat repeat, const CallOptions& call,
    absl::FunctionRef<grpc::Status(grpc::ClientContext&)> attempt) const {
  // gRPC would abort the process.
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::UnauthenticatedError(
        "the token holds a space, a line break or a byte that is not ASCII");
  }
  const Clock::time_point deadline =
      call.timeout ? Clock::now() + *call.timeout : Clock::time_point::max();
  int failed_connections = 0;
  milliseconds pause(1);
  for (int attempts = 1;; ++attempts) {
    grpc::ClientContext context;
    context.set_deadline(deadline);
    AddHeaders(*this, context);
    absl::Status status = FromGrpc(attempt(context));
    if (!absl::IsUnavailable(status)) return status;
    const bool may_repeat = WasTurnedAway(status) ||
                            (repeat == Repeat::kSafe &&
                             ++failed_connections < kMostFailedConnections);
    if (!may_repeat || attempts == kMostAttempts ||
        Clock::now() + pause >= deadline) {
      return status;
    }
    std::this_thread::sleep_for(pause);
    pause = std::min(2 * pause, kLongestPause);
  }
}

}  // namespace assay::client
