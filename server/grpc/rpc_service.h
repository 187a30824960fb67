#ifndef ASSAY_SERVER_GRPC_RPC_SERVICE_H_
#define ASSAY_SERVER_GRPC_RPC_SERVICE_H_

#include <google/protobuf/message_lite.h>
#include <grpcpp/impl/service_type.h>

#include <functional>
#include <list>
#include <string>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "server/call.h"
#include "server/engine.h"
#include "server/grpc/rpc_stream.h"
#include "server/watchdog.h"

namespace assay {

// Must not outlive `stream`.
Call CallOf(const Engine& engine, const char* method, const RpcStream& stream);

// A gRPC service whose methods read their own requests. A generated one would
// read, expand and parse a request before any token or limit is checked.
class RpcService : public grpc::Service {
 public:
  using Body = std::function<absl::Status(RpcStream&, const Caller&)>;

  // `name` is the service's full one.
  RpcService(Engine& engine, const char* name) : engine_(engine), name_(name) {}

  // `body` runs inside HandleCall().
  void AddStream(const char* method, Body body);

  // `answer` takes the request and the Caller, and returns a StatusOr of the
  // response.
  template <typename Request, typename Answer>
  void AddUnary(const char* method, Answer answer) {
    AddStream(method, [this, answer](RpcStream& stream, const Caller& caller) {
      Request request;
      Quota::Lease held(engine_.pending_bytes());
      RETURN_IF_ERROR(stream.ReadFirst(request, held));
      ASSIGN_OR_RETURN(const auto response, answer(request, caller));
      return stream.WriteLast(response);
    });
  }

  // For a question about the server's health, which anyone may ask. The request
  // is not read. `answer` returns the response.
  template <typename Answer>
  void AddOpen(const char* method, Answer answer) {
    Add(method, [answer](RpcStream& stream) {
      return stream.WriteLast(answer()).ok() ? grpc::Status::OK
                                             : grpc::Status::CANCELLED;
    });
  }

 private:
  void Add(const char* method, std::function<grpc::Status(RpcStream&)> handle);

  Engine& engine_;
  const char* const name_;
  // gRPC keeps pointers to these.
  std::list<std::string> paths_;
  Watchdog watchdog_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_RPC_SERVICE_H_
