#ifndef ASSAY_SERVER_ADDRESS_H_
#define ASSAY_SERVER_ADDRESS_H_

#include <sys/socket.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace assay {

// Somewhere to listen.
struct Address {
  // Takes HOST:PORT or [IPV6]:PORT. `flag` is for messages.
  static absl::StatusOr<Address> Parse(const char* flag,
                                       const std::string& text);

  // Without the port. Either wildcard stands for both.
  absl::StatusOr<std::vector<sockaddr_storage>> Resolve() const;
  // Whether only this machine can reach it.
  absl::StatusOr<bool> IsLoopback() const;

  std::string ToString() const;
  absl::Status CannotListen() const;

  const char* flag;
  std::string host;
  int port = 0;
};

}  // namespace assay

#endif  // ASSAY_SERVER_ADDRESS_H_
