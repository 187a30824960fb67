#ifndef ASSAY_SERVER_GRPC_SERVICES_H_
#define ASSAY_SERVER_GRPC_SERVICES_H_

#include <grpcpp/impl/service_type.h>

#include <memory>

namespace assay {

class Engine;
namespace oip {
class Handlers;
}

// assay.v1.ModelService.
std::unique_ptr<grpc::Service> NewModelService(Engine& engine);

// inference.GRPCInferenceService.
std::unique_ptr<grpc::Service> NewInferenceService(oip::Handlers& handlers);

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_SERVICES_H_
