#include "server/address.h"

#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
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

absl::StatusOr<std::vector<sockaddr_storage>> Address::Resolve() const {
  const addrinfo wanted = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  const bool is_wildcard = host == "0.0.0.0" || host == "::";
  addrinfo* first = nullptr;
  if (getaddrinfo(is_wildcard ? nullptr : host.c_str(), "0", &wanted, &first) !=
      0)
    return CannotListen();
  std::vector<sockaddr_storage> places;
  for (const addrinfo* entry = first; entry != nullptr;
       entry = entry->ai_next) {
    sockaddr_storage place = {};
    std::memcpy(&place, entry->ai_addr, entry->ai_addrlen);
    const auto is_same = [&](const sockaddr_storage& other) {
      return std::memcmp(&other, entry->ai_addr, entry->ai_addrlen) == 0;
    };
    if (std::ranges::none_of(places, is_same)) places.push_back(place);
  }
  freeaddrinfo(first);
  return places;
}

absl::StatusOr<bool> Address::IsLoopback() const {
  ASSIGN_OR_RETURN(const std::vector<sockaddr_storage> places, Resolve());
  return std::ranges::all_of(places, [](const sockaddr_storage& place) {
    if (place.ss_family == AF_INET6) {
      return IN6_IS_ADDR_LOOPBACK(
                 &reinterpret_cast<const sockaddr_in6&>(place).sin6_addr) != 0;
    }
    return ntohl(reinterpret_cast<const sockaddr_in&>(place).sin_addr.s_addr) >>
               IN_CLASSA_NSHIFT ==
           IN_LOOPBACKNET;
  });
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
