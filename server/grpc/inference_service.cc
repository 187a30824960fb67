#include <climits>

#include "base/status_macros.h"
#include "inference/inference.grpc.pb.h"
#include "server/grpc/call.h"
#include "server/grpc/services.h"
#include "server/oip/handlers.h"

namespace assay {
namespace {

using grpc::ServerContext;

class InferenceService : public inference::GRPCInferenceService::Service {
 public:
  explicit InferenceService(Engine& engine) : engine_(engine) {}

  grpc::Status ServerLive(ServerContext* /*context*/,
                          const inference::ServerLiveRequest* /*request*/,
                          inference::ServerLiveResponse* response) override {
    response->set_live(true);
    return grpc::Status::OK;
  }

  grpc::Status ServerReady(ServerContext* /*context*/,
                           const inference::ServerReadyRequest* /*request*/,
                           inference::ServerReadyResponse* response) override {
    response->set_ready(engine_.admission().is_open());
    return grpc::Status::OK;
  }

  grpc::Status ServerMetadata(
      ServerContext* /*context*/,
      const inference::ServerMetadataRequest* /*request*/,
      inference::ServerMetadataResponse* response) override {
    *response = oip::ServerMetadata();
    return grpc::Status::OK;
  }

  grpc::Status ModelReady(ServerContext* context,
                          const inference::ModelReadyRequest* request,
                          inference::ModelReadyResponse* response) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller& caller) {
      const absl::StatusOr<bool> ready = oip::IsModelReady(
          engine_, request->name(), request->version(), caller);
      response->set_ready(ready.value_or(false));
      return absl::IsNotFound(ready.status()) ? absl::OkStatus()
                                              : ready.status();
    });
  }

  grpc::Status ModelMetadata(
      ServerContext* context, const inference::ModelMetadataRequest* request,
      inference::ModelMetadataResponse* response) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller& caller) {
      ASSIGN_OR_RETURN(*response,
                       oip::ModelMetadata(engine_, *request, caller));
      return absl::OkStatus();
    });
  }

  grpc::Status ModelInfer(ServerContext* context,
                          const inference::ModelInferRequest* request,
                          inference::ModelInferResponse* response) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller& caller) {
      ASSIGN_OR_RETURN(*response, oip::ModelInfer(engine_, *request, caller));
      if (response->ByteSizeLong() <= INT_MAX) return absl::OkStatus();
      return absl::ResourceExhaustedError(
          "the outputs do not fit in one message of 2 GiB; "
          "assay.v1.ModelService/Run streams them");
    });
  }

 private:
  Engine& engine_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewInferenceService(Engine& engine) {
  return std::make_unique<InferenceService>(engine);
}

}  // namespace assay
