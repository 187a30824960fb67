#include "server/http/transport/socket.h"

#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"

namespace assay::http {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr seconds kWritesAfterStop(2);
constexpr seconds kSilenceAfterFinish(2);
// OpenSSL counts in an int.
constexpr size_t kLargestWrite = size_t{1} << 30;

}  // namespace

StopSignal::StopSignal() : event_(eventfd(0, EFD_CLOEXEC)) {}

void StopSignal::Raise() {
  end_of_writes_ = Clock::now() + kWritesAfterStop;
  eventfd_write(fd(), 1);
}

Socket::Socket(UniqueFd fd, const StopSignal& stop)
    : fd_(std::move(fd)), stop_(stop), tls_(nullptr, SSL_free) {}

absl::Status Socket::AcceptTls(SSL_CTX& context, Clock::time_point deadline) {
  tls_.reset(SSL_new(&context));
  if (tls_ == nullptr || SSL_set_fd(tls_.get(), fd_.get()) != 1)
    return absl::ResourceExhaustedError("there is no memory for TLS");
  const auto shake_hands = [&] {
    return TlsAttempt([&] { return SSL_accept(tls_.get()); });
  };
  absl::Status status =
      Retry(shake_hands, deadline, /*is_write=*/false).status();
  if (status.ok()) {
    certified_name_ = CertifiedName(*tls_);
    return status;
  }
  tls_.reset();
  if (ERR_GET_REASON(ERR_peek_error()) != SSL_R_HTTP_REQUEST) return status;
  return absl::InvalidArgumentError("this port speaks TLS: use https://");
}

absl::StatusOr<size_t> Socket::Read(std::span<char> into,
                                    Clock::time_point deadline) {
  const int size = static_cast<int>(into.size());
  const auto read = [&] {
    if (tls_ == nullptr)
      return PlainAttempt(recv(fd_.get(), into.data(), size, 0), POLLIN);
    return TlsAttempt([&] { return SSL_read(tls_.get(), into.data(), size); });
  };
  return Retry(read, deadline, /*is_write=*/false);
}

absl::Status Socket::Write(std::string_view bytes, Clock::duration silence,
                           Clock::time_point deadline) {
  const auto write = [&] {
    const int size = static_cast<int>(std::min(bytes.size(), kLargestWrite));
    if (tls_ == nullptr)
      return PlainAttempt(send(fd_.get(), bytes.data(), size, 0), POLLOUT);
    return TlsAttempt(
        [&] { return SSL_write(tls_.get(), bytes.data(), size); });
  };
  while (!bytes.empty()) {
    ASSIGN_OR_RETURN(const size_t written,
                     Retry(write, std::min(deadline, Clock::now() + silence),
                           /*is_write=*/true));
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

void Socket::Finish(Clock::time_point deadline) {
  if (tls_ != nullptr) SSL_shutdown(tls_.get());
  tls_.reset();
  shutdown(fd_.get(), SHUT_WR);
  std::array<char, 64 << 10> dropped;
  while (Read(dropped, std::min(deadline, Clock::now() + kSilenceAfterFinish))
             .ok()) {
  }
}

Socket::Peer Socket::LookAtPeer() const {
  pollfd state = {fd_.get(), POLLRDHUP};
  if (poll(&state, 1, 0) <= 0) return Peer::kPresent;
  return state.revents == POLLRDHUP ? Peer::kDoneSending : Peer::kGone;
}

std::string Socket::PeerAddress() const {
  sockaddr_storage place = {};
  auto* generic = reinterpret_cast<sockaddr*>(&place);
  socklen_t size = sizeof(place);
  char host[NI_MAXHOST];
  char port[NI_MAXSERV];
  if (getpeername(fd_.get(), generic, &size) != 0 ||
      getnameinfo(generic, size, host, sizeof(host), port, sizeof(port),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return "";
  }
  // As gRPC writes it.
  return place.ss_family == AF_INET6
             ? absl::StrFormat("ipv6:[%s]:%s", host, port)
             : absl::StrFormat("ipv4:%s:%s", host, port);
}

Socket::Attempt Socket::PlainAttempt(ssize_t result, int16_t event) {
  if (result >= 0) return {.bytes = static_cast<size_t>(result)};
  return errno == EAGAIN ? Attempt{.awaits = event} : Attempt{};
}

Socket::Attempt Socket::TlsAttempt(absl::FunctionRef<int()> call) {
  ERR_clear_error();
  const int result = call();
  switch (SSL_get_error(tls_.get(), result)) {
    case SSL_ERROR_NONE:
      return {.bytes = static_cast<size_t>(result)};
    case SSL_ERROR_WANT_READ:
      return {.awaits = POLLIN};
    case SSL_ERROR_WANT_WRITE:
      return {.awaits = POLLOUT};
    default:
      return {};
  }
}

absl::StatusOr<size_t> Socket::Retry(absl::FunctionRef<Attempt()> attempt,
                                     Clock::time_point deadline,
                                     bool is_write) {
  while (true) {
    const bool stopped = is_stopped();
    if (stopped && !is_write)
      return absl::UnavailableError("the server is stopping");
    const Clock::duration left =
        std::min(deadline, stop_.end_of_writes()) - Clock::now();
    if (left.count() <= 0)
      return absl::DeadlineExceededError("the client is too slow");
    const auto [bytes, awaits] = attempt();
    if (bytes > 0) return bytes;
    if (awaits == 0) return absl::CancelledError("the client hung up");
    pollfd watched[] = {{fd_.get(), awaits}, {stop_.fd(), POLLIN}};
    poll(watched, stopped ? 1 : 2,
         static_cast<int>(std::chrono::ceil<milliseconds>(left).count()));
  }
}

}  // namespace assay::http
