#include "server/grpc/grpc_server.h"

#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <climits>
#include <utility>

#include "server/grpc/services.h"
#include "server/log.h"

namespace assay {
namespace {

// Threads that wait for calls. gRPC keeps two, and so would start and end a
// thread for most calls under load.
constexpr int kMostIdleThreads = 32;

void LogFromGrpc(gpr_log_func_args* entry) {
  Log(entry->severity == GPR_LOG_SEVERITY_ERROR ? LogLevel::kWarning
                                                : LogLevel::kInfo,
      "grpc", {{"message", entry->message}});
}

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(
    const Address& address, Engine& engine) {
  gpr_set_log_function(LogFromGrpc);
  // Never undone: after a large write, gRPC's own teardown waits up to 10 s for
  // a poller that has nothing left to do.
  grpc_init();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  std::unique_ptr<GrpcServer> self(new GrpcServer(address, engine));
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address.ToString(),
                           grpc::InsecureServerCredentials(),
                           &self->address_.port);
  // Otherwise a second server would take half of the first one's connections.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Our own limits apply instead, whose refusals name their flags.
  builder.SetMaxReceiveMessageSize(INT_MAX);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS,
                              kMostIdleThreads);
  builder.RegisterService(self->models_.get());
  builder.RegisterService(self->inference_.get());
  self->server_ = builder.BuildAndStart();
  if (self->server_ == nullptr) return address.CannotListen();

  for (const char* service :
       {"assay.v1.ModelService", "inference.GRPCInferenceService"}) {
    self->server_->GetHealthCheckService()->SetServingStatus(service, true);
  }
  return self;
}

GrpcServer::GrpcServer(Address address, Engine& engine)
    : address_(std::move(address)),
      models_(NewModelService(engine)),
      inference_(NewInferenceService(engine)) {}

GrpcServer::~GrpcServer() {
  if (server_ == nullptr) return;
  // Time for the answers of finished calls to leave.
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
}

void GrpcServer::AnnounceStop() {
  server_->GetHealthCheckService()->Shutdown();
}

}  // namespace assay
