#ifndef ASSAY_SERVER_GRPC_GRPC_SERVER_H_
#define ASSAY_SERVER_GRPC_GRPC_SERVER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "server/address.h"
#include "server/listener.h"

namespace grpc {
class Server;
class ServerCredentials;
class Service;
}  // namespace grpc

namespace assay {

class Engine;

// Serves `services`, health and reflection. Destroying it, which must come
// before the engine, cancels the calls in progress and waits for them.
class GrpcServer {
 public:
  using Services = std::vector<std::unique_ptr<grpc::Service>>;

  // Unless it is 0, clients are asked to connect anew at `connection_seconds`.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(
      const Address& address, Engine& engine, Services services,
      int connection_seconds);
  ~GrpcServer();

  // With the port that was bound.
  const Address& address() const { return address_; }

  // What health checks answer, but for that of liveness. False at first.
  void SetReady(bool is_ready);

  // Closes the port, and has clients take their next calls elsewhere.
  void SendClientsAway();

 private:
  GrpcServer();

  Address address_;
  Services services_;
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_GRPC_SERVER_H_
