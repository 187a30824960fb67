#include "server/listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/log.h"

namespace assay {
namespace {

void SetOption(const UniqueFd& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof(value));
}

// At the same place for IPv4 and IPv6.
in_port_t& PortOf(sockaddr_storage& place) {
  return reinterpret_cast<sockaddr_in&>(place).sin_port;
}

// 0 if the socket is gone.
ino_t InodeOf(int socket) {
  struct stat status = {};
  return fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino
                                                                 : 0;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Bind(Address address,
                                                         const Limits& limits) {
  ASSIGN_OR_RETURN(std::vector<sockaddr_storage> places, address.Resolve());
  std::vector<UniqueFd> sockets;
  for (sockaddr_storage& place : places) {
    UniqueFd socket(::socket(place.ss_family,
                             SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    SetOption(socket, IPPROTO_IPV6, IPV6_V6ONLY, 1);
    PortOf(place) = htons(address.port);
    auto* generic = reinterpret_cast<sockaddr*>(&place);
    socklen_t size = sizeof(place);
    if (bind(socket.get(), generic, size) != 0 ||
        listen(socket.get(), SOMAXCONN) != 0) {
      if (errno == EADDRINUSE) return address.CannotListen();
      // A host may lack one of the two families.
      continue;
    }
    getsockname(socket.get(), generic, &size);
    address.port = ntohs(PortOf(place));
    sockets.push_back(std::move(socket));
  }
  if (sockets.empty()) return address.CannotListen();
  return std::unique_ptr<Listener>(
      new Listener(std::move(address), std::move(sockets), limits));
}

Listener::Listener(Address address, std::vector<UniqueFd> sockets,
                   const Limits& limits)
    : address_(std::move(address)),
      sockets_(std::move(sockets)),
      limits_(limits) {}

Listener::~Listener() {
  for (const UniqueFd& socket : sockets_) shutdown(socket.get(), SHUT_RDWR);
  if (thread_.joinable()) thread_.join();
}

void Listener::Start(Handlers handlers) {
  handlers_ = std::move(handlers);
  thread_ = std::thread(&Listener::Listen, this);
}

void Listener::Listen() {
  std::vector<pollfd> watched;
  watched.reserve(sockets_.size());
  for (const UniqueFd& socket : sockets_)
    watched.push_back({socket.get(), POLLIN});
  while (true) {
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    for (const pollfd& socket : watched) {
      if ((socket.revents & POLLHUP) != 0) return;
      if ((socket.revents & POLLIN) != 0) Accept(socket.fd);
    }
  }
}

void Listener::Accept(int socket) {
  UniqueFd connection(
      accept4(socket, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (connection.get() < 0) {
    // Out of descriptors, the connection stays queued and poll() would spin.
    if (errno == EMFILE || errno == ENFILE)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return;
  }
  if (!HasRoom()) {
    Refuse(std::move(connection));
    return;
  }
  SetOption(connection, IPPROTO_TCP, TCP_NODELAY, 1);
  connections_[connection.get()] = InodeOf(connection.get());
  handlers_.accept(std::move(connection));
}

// gRPC does not say when it closes a connection, so this looks.
bool Listener::HasRoom() {
  if (std::ssize(connections_) < limits_.max_connections) return true;
  return std::erase_if(connections_, [](const auto& connection) {
           return InodeOf(connection.first) != connection.second;
         }) > 0;
}

void Listener::Refuse(UniqueFd connection) {
  const std::string reason =
      absl::StrCat("this port has as many connections as ",
                   DescribeLimit(limits_, &Limits::max_connections));
  Log(LogLevel::kWarning, "connection_refused",
      {{"address", address_.ToString()}, {"error", reason}});
  const std::string answer =
      handlers_.refuse(absl::ResourceExhaustedError(reason));
  send(connection.get(), answer.data(), answer.size(), MSG_NOSIGNAL);
  // Unread bytes would make the close a reset, which may overtake the answer.
  std::array<char, 4096> unread;
  recv(connection.get(), unread.data(), unread.size(), 0);
}

}  // namespace assay
