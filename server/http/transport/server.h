#ifndef ASSAY_SERVER_HTTP_TRANSPORT_SERVER_H_
#define ASSAY_SERVER_HTTP_TRANSPORT_SERVER_H_

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/status/statusor.h"
#include "server/access/tls.h"
#include "server/http/transport/message.h"
#include "server/http/transport/socket.h"
#include "server/listener.h"

namespace assay::http {

// Its functions are called from many threads at once.
struct ServerOptions {
  // Need not read the body, or all of it.
  std::function<Response(const Request&)> handler;
  // Of these, max_connections and max_upload_seconds apply. The handler bounds
  // the size of a body.
  Limits limits;
  // Asked for each connection. Null is plain text.
  std::function<std::shared_ptr<const TlsIdentity>()> tls = [] {
    return nullptr;
  };
  // While it holds, each response ends its connection.
  std::function<bool()> is_draining = [] { return false; };
};

// Speaks HTTP/1.1. Each connection has a thread of its own, so none waits for
// another. The process ignores SIGPIPE from the first Start() on.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Address& address,
                                                       ServerOptions options);
  // Closes idle connections, tells handlers that their clients have left, waits
  // for them, and gives their responses a moment to go out.
  ~Server();

  // With the port that was bound.
  const Address& address() const { return address_; }

 private:
  using Threads = std::list<std::thread>;

  Server(std::unique_ptr<Listener> listener, ServerOptions options);

  void Accept(UniqueFd socket);
  void Retire(Threads::iterator self);

  const ServerOptions options_;
  const Address address_;
  StopSignal stop_;
  std::unique_ptr<Listener> listener_;

  // For the listener's thread.
  std::shared_ptr<const TlsIdentity> identity_;
  TlsContext tls_;

  std::mutex mutex_;
  std::condition_variable retired_;
  Threads threads_;
  // The thread that ended last. The next one to end joins it.
  std::thread last_;
};

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_TRANSPORT_SERVER_H_
