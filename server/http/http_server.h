#ifndef ASSAY_SERVER_HTTP_HTTP_SERVER_H_
#define ASSAY_SERVER_HTTP_HTTP_SERVER_H_

#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "server/address.h"

namespace httplib {
class Server;
}

namespace assay {

class Engine;

// Listens until it is destroyed, which must be before the engine is.
class HttpServer {
 public:
  // The Open Inference Protocol's health and server routes.
  static absl::StatusOr<std::unique_ptr<HttpServer>> StartApi(
      const Address& address, Engine& engine);
  static absl::StatusOr<std::unique_ptr<HttpServer>> StartMetrics(
      const Address& address, Engine& engine);
  ~HttpServer();

  // With the port that was bound.
  const Address& address() const { return address_; }

 private:
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(
      Address address, std::unique_ptr<httplib::Server> server);
  HttpServer(Address address, std::unique_ptr<httplib::Server> server);

  Address address_;
  std::unique_ptr<httplib::Server> server_;
  std::thread thread_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_HTTP_HTTP_SERVER_H_
