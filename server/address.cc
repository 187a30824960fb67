#include "server/address.h"

#include <cstdint>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/text.h"

namespace assay {

absl::StatusOr<Address> Address::Parse(const char* flag,
                                       const std::string& text) {
  Address address = {.flag = flag};
  const size_t colon = text.rfind(':');
  if (colon != std::string::npos) address.host = text.substr(0, colon);
  if (address.host.starts_with('[') && address.host.ends_with(']')) {
    address.host = address.host.substr(1, address.host.size() - 2);
  }
  if (address.host.empty() ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) ||
      address.port < 0 || address.port > std::numeric_limits<uint16_t>::max()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%s takes HOST:PORT, such as 127.0.0.1:8001, not %s",
                        flag, Quote(text)));
  }
  return address;
}

std::string Address::ToString() const {
  return absl::StrContains(host, ':') ? absl::StrFormat("[%s]:%d", host, port)
                                      : absl::StrFormat("%s:%d", host, port);
}

absl::Status Address::CannotListen() const {
  return absl::UnavailableError(absl::StrFormat(
      "cannot listen on %s (%s): the port is in use, or the address is not one "
      "that this process may take",
      Escape(ToString()), flag));
}

}  // namespace assay
