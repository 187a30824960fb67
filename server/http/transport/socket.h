#ifndef ASSAY_SERVER_HTTP_TRANSPORT_SOCKET_H_
#define ASSAY_SERVER_HTTP_TRANSPORT_SOCKET_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "backends/pool/caller.h"
#include "base/unique_fd.h"
#include "server/http/transport/tls_context.h"

namespace assay::http {

// Ends the reads of all of a server's sockets at once, and their writes soon
// after. Thread-safe.
class StopSignal {
 public:
  StopSignal();

  void Raise();
  bool is_raised() const { return end_of_writes() != Clock::time_point::max(); }
  Clock::time_point end_of_writes() const { return end_of_writes_; }
  // Readable once it is raised.
  int fd() const { return event_.get(); }

 private:
  const UniqueFd event_;
  std::atomic<Clock::time_point> end_of_writes_ = Clock::time_point::max();
};

// A connection in plain text or TLS, for one thread. Its calls block, and fail
// with DEADLINE_EXCEEDED, with UNAVAILABLE on a stop, and with CANCELLED if the
// peer is gone.
class Socket {
 public:
  enum class Peer { kPresent, kDoneSending, kGone };

  // `fd` does not block. `stop` must outlive this.
  Socket(UniqueFd fd, const StopSignal& stop);

  // INVALID_ARGUMENT if the client sent plain HTTP, in which it can be told so.
  absl::Status AcceptTls(SSL_CTX& context, Clock::time_point deadline);

  // Returns how many bytes came, which is at least one.
  absl::StatusOr<size_t> Read(std::span<char> into, Clock::time_point deadline);
  // `silence` is how long the peer may take nothing.
  absl::Status Write(std::string_view bytes, Clock::duration silence,
                     Clock::time_point deadline);
  // Says that nothing more is coming, and drops what the peer still sends. To
  // close with bytes unread would be a reset, which loses what was written.
  void Finish(Clock::time_point deadline);

  Peer LookAtPeer() const;
  bool is_stopped() const { return stop_.is_raised(); }
  std::string PeerAddress() const;
  const std::string& certified_name() const { return certified_name_; }

 private:
  // What one call of the system or of OpenSSL did.
  struct Attempt {
    size_t bytes = 0;
    // If no bytes: the poll() event to wait for, or 0 if the peer is gone.
    int16_t awaits = 0;
  };

  static Attempt PlainAttempt(ssize_t result, int16_t event);
  Attempt TlsAttempt(absl::FunctionRef<int()> call);
  absl::StatusOr<size_t> Retry(absl::FunctionRef<Attempt()> attempt,
                               Clock::time_point deadline, bool is_write);

  UniqueFd fd_;
  const StopSignal& stop_;
  std::unique_ptr<SSL, void (*)(SSL*)> tls_;
  std::string certified_name_;
};

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_TRANSPORT_SOCKET_H_
