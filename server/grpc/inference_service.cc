#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "server/grpc/infer_stream.h"
#include "server/grpc/rpc_service.h"
#include "server/grpc/services.h"
#include "server/oip/handlers.h"

namespace assay {
namespace {

using oip::Handlers;

// The protocol has no place for the reason, which the repository's index gives.
absl::StatusOr<inference::ModelReadyResponse> AnswerReady(
    Handlers& handlers, const inference::ModelReadyRequest& request,
    const Caller& caller) {
  auto response = handlers.ModelReady(request, caller);
  if (absl::IsNotFound(response.status()) ||
      absl::IsFailedPrecondition(response.status()))
    return inference::ModelReadyResponse();
  return response;
}

}  // namespace

std::unique_ptr<grpc::Service> NewInferenceService(Handlers& handlers) {
  Engine& engine = handlers.engine();
  auto service =
      std::make_unique<RpcService>(engine, "inference.GRPCInferenceService");
  service->AddOpen("ServerLive", [] {
    inference::ServerLiveResponse response;
    response.set_live(true);
    return response;
  });
  service->AddOpen("ServerReady", [&] {
    inference::ServerReadyResponse response;
    response.set_ready(engine.admission().is_ready());
    return response;
  });
  service->AddUnary<inference::ModelReadyRequest>(
      "ModelReady", std::bind_front(AnswerReady, std::ref(handlers)));
  service->AddStream("ModelStreamInfer", [&](RpcStream& stream, const Caller&) {
    return ServeInferStream(handlers, stream);
  });

  const auto add = [&]<typename Request, typename Result>(
                       const char* name, Result (Handlers::*method)(
                                             const Request&, const Caller&)) {
    service->AddUnary<Request>(name, std::bind_front(method, &handlers));
  };
  add("ServerMetadata", &Handlers::ServerMetadata);
  add("ModelMetadata", &Handlers::ModelMetadata);
  add("ModelInfer", &Handlers::ModelInfer);
  add("ModelConfig", &Handlers::ModelConfig);
  add("ModelStatistics", &Handlers::ModelStatistics);
  add("RepositoryIndex", &Handlers::RepositoryIndex);
  add("RepositoryModelLoad", &Handlers::RepositoryModelLoad);
  add("RepositoryModelUnload", &Handlers::RepositoryModelUnload);
  add("SystemSharedMemoryRegister", &Handlers::SystemSharedMemoryRegister);
  add("SystemSharedMemoryUnregister", &Handlers::SystemSharedMemoryUnregister);
  add("SystemSharedMemoryStatus", &Handlers::SystemSharedMemoryStatus);
  // No region is ever registered, and both answers are empty messages.
  for (const char* name :
       {"CudaSharedMemoryUnregister", "CudaSharedMemoryStatus"}) {
    service->AddStream(name, [](RpcStream& stream, const Caller&) {
      return stream.WriteLast(inference::CudaSharedMemoryStatusResponse());
    });
  }
  return service;
}

}  // namespace assay
