#include "server/grpc/rpc_service.h"
#include "server/grpc/services.h"
#include "server/oip/handlers.h"

namespace assay {

std::unique_ptr<grpc::Service> NewInferenceService(Engine& engine) {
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
  service->AddUnary<inference::ServerMetadataRequest>(
      "ServerMetadata", [](const auto&, const Caller&) {
        return absl::StatusOr<inference::ServerMetadataResponse>(
            oip::ServerMetadata());
      });
  service->AddUnary<inference::ModelReadyRequest>(
      "ModelReady",
      [&](const auto& request, const Caller& caller)
          -> absl::StatusOr<inference::ModelReadyResponse> {
        const absl::StatusOr<bool> ready = oip::IsModelReady(
            engine, request.name(), request.version(), caller);
        if (!absl::IsNotFound(ready.status())) RETURN_IF_ERROR(ready.status());
        inference::ModelReadyResponse response;
        response.set_ready(ready.value_or(false));
        return response;
      });
  service->AddUnary<inference::ModelMetadataRequest>(
      "ModelMetadata", std::bind_front(oip::ModelMetadata, std::ref(engine)));
  service->AddUnary<inference::ModelInferRequest>(
      "ModelInfer", std::bind_front(oip::ModelInfer, std::ref(engine)));
  return service;
}

}  // namespace assay
