#include "server/grpc/grpc_server.h"

#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <future>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "base/status_macros.h"
#include "grpcpp/alarm.h"
#include "grpcpp/impl/service_type.h"
#include "server/engine.h"
#include "server/grpc/credentials.h"
#include "server/log.h"

// libgrpc exports this, and installs no header for it. The public way to send a
// GOAWAY is Shutdown(), which cancels the calls that cross it on the wire.
namespace grpc_core {
class Server {
 public:
  void SendGoaways();
};
}  // namespace grpc_core

namespace assay {
namespace {

using Acceptor = grpc::experimental::ExternalConnectionAcceptor;

// Threads that wait for calls. gRPC keeps two, and so would start and end a
// thread for most calls under load.
constexpr int kMostIdleThreads = 32;

void LogFromGrpc(gpr_log_func_args* entry) {
  Log(entry->severity == GPR_LOG_SEVERITY_ERROR ? LogLevel::kWarning
                                                : LogLevel::kInfo,
      "grpc", {{"message", entry->message}});
}

// gRPC's reflection takes no token.
class WithoutReflection : public grpc::ServerBuilderOption {
  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>*
                         plugins) override {
    std::erase_if(*plugins, [](const auto& plugin) {
      return plugin->name() == "proto_server_reflection";
    });
  }
};

void SetLimits(const Limits& limits, grpc::ServerBuilder& builder) {
  constexpr int kHandshakeMillis = 10'000;
  constexpr int kIdleMillis = 600'000;
  constexpr int64_t kBufferBytes = int64_t{256} << 20;
  // RpcStream applies ours instead, whose refusals name their flags.
  builder.SetMaxReceiveMessageSize(INT_MAX);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS,
                             kHandshakeMillis);
  // Ends the connections of clients that are gone.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kIdleMillis);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // These two only catch what has not reached our own limits yet.
  const int64_t calls = limits.max_connections + limits.max_concurrent_uploads +
                        4 * limits.max_queued_requests;
  builder.SetResourceQuota(
      grpc::ResourceQuota()
          .Resize(limits.max_pending_bytes + kBufferBytes)
          .SetMaxThreads(static_cast<int>(
              std::min<int64_t>(calls + kMostIdleThreads, INT_MAX))));
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS,
                              kMostIdleThreads);
}

// In HTTP/2: empty settings, then a GOAWAY for ENHANCE_YOUR_CALM.
std::string GoAway(const absl::Status& reason) {
  using namespace std::string_literals;
  const std::string payload =
      absl::StrCat("\0\0\0\0\0\0\0\x0b"s, reason.message().substr(0, 200));
  return "\0\0\0\x04\0\0\0\0\0\0\0"s + static_cast<char>(payload.size()) +
         "\x07\0\0\0\0\0"s + payload;
}

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(
    const Address& address, Engine& engine, Services services,
    int connection_seconds) {
  gpr_set_log_function(LogFromGrpc);
  // Debian's Abseil would search for lock cycles on each of gRPC's locks.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // Never undone: after a large write, gRPC's own teardown waits up to 10 s for
  // a poller that has nothing left to do.
  grpc_init();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  std::unique_ptr<GrpcServer> self(new GrpcServer());
  ASSIGN_OR_RETURN(self->listener_, Listener::Bind(address, engine.limits()));
  self->address_ = self->listener_->address();
  self->services_ = std::move(services);
  self->credentials_ = CredentialsFrom(engine.access());

  grpc::ServerBuilder builder;
  const std::shared_ptr<Acceptor> acceptor =
      builder.experimental().AddExternalConnectionAcceptor(
          grpc::ServerBuilder::experimental_type::ExternalConnectionType::
              FROM_FD,
          self->credentials_);
  SetLimits(engine.limits(), builder);
  if (connection_seconds > 0)
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               connection_seconds * 1000);
  if (engine.access().needs_tokens())
    builder.SetOption(std::make_unique<WithoutReflection>());
  for (const auto& service : self->services_)
    builder.RegisterService(service.get());
  self->server_ = builder.BuildAndStart();
  if (self->server_ == nullptr)
    return absl::InternalError("gRPC could not start; its log lines say why");

  self->server_->GetHealthCheckService()->SetServingStatus("liveness", true);
  self->SetReady(false);
  self->listener_->Start({.accept =
                              [acceptor](UniqueFd connection) {
                                Acceptor::NewConnectionParameters parameters = {
                                    .fd = connection.release()};
                                acceptor->HandleNewConnection(&parameters);
                              },
                          .refuse = GoAway});
  return self;
}

GrpcServer::GrpcServer() = default;

GrpcServer::~GrpcServer() {
  listener_.reset();
  if (server_ == nullptr) return;
  // Time for the answers of finished calls to leave.
  constexpr std::chrono::seconds kLastWrites(1);
  server_->Shutdown(std::chrono::system_clock::now() + kLastWrites);
}

void GrpcServer::SetReady(bool is_ready) {
  for (const char* service : {"", "readiness", "assay.v1.ModelService",
                              "inference.GRPCInferenceService"}) {
    server_->GetHealthCheckService()->SetServingStatus(service, is_ready);
  }
}

void GrpcServer::SendClientsAway() {
  listener_.reset();
  // It needs the context that gRPC's own threads have.
  const auto is_sent = std::make_shared<std::promise<void>>();
  grpc::Alarm alarm;
  alarm.Set(std::chrono::system_clock::now(), [this,
                                               is_sent](bool /*has_expired*/) {
    reinterpret_cast<grpc_core::Server*>(server_->c_server())->SendGoaways();
    is_sent->set_value();
  });
  is_sent->get_future().wait();
}

}  // namespace assay
