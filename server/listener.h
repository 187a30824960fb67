#ifndef ASSAY_SERVER_LISTENER_H_
#define ASSAY_SERVER_LISTENER_H_

#include <sys/types.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "base/unique_fd.h"
#include "server/address.h"
#include "validator/ir/limits.h"

namespace assay {

// Accepts TCP connections up to Limits::max_connections, until it is destroyed.
class Listener {
 public:
  struct Handlers {
    // Takes a connection, which does not block and does not delay writes. It
    // counts until that descriptor is closed.
    std::function<void(UniqueFd)> accept;
    // The bytes that tell a client why its connection is closed.
    std::function<std::string(const absl::Status&)> refuse;
  };

  // Takes the port. Connections wait until Start().
  static absl::StatusOr<std::unique_ptr<Listener>> Bind(Address address,
                                                        const Limits& limits);
  ~Listener();

  // With the port that was bound.
  const Address& address() const { return address_; }

  // Both handlers are called on the listener's thread.
  void Start(Handlers handlers);

 private:
  Listener(Address address, std::vector<UniqueFd> sockets,
           const Limits& limits);

  void Listen();
  void Accept(int socket);
  bool HasRoom();
  void Refuse(UniqueFd connection);

  const Address address_;
  // One for each of the host's addresses.
  const std::vector<UniqueFd> sockets_;
  const Limits limits_;
  Handlers handlers_;
  // The inode of each connection, by the descriptor that it had.
  std::map<int, ino_t> connections_;
  std::thread thread_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_LISTENER_H_
