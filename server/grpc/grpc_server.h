#ifndef ASSAY_SERVER_GRPC_GRPC_SERVER_H_
#define ASSAY_SERVER_GRPC_GRPC_SERVER_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "server/address.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace assay {

class Engine;

// Our two services, health and reflection. Destroying it, which must come
// before the engine, cancels the calls in progress and waits for them.
class GrpcServer {
 public:
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(
      const Address& address, Engine& engine);
  ~GrpcServer();

  // With the port that was bound.
  const Address& address() const { return address_; }

  // Health checks answer NOT_SERVING from now on.
  void AnnounceStop();

 private:
  GrpcServer(Address address, Engine& engine);

  Address address_;
  std::unique_ptr<grpc::Service> models_;
  std::unique_ptr<grpc::Service> inference_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_GRPC_SERVER_H_
