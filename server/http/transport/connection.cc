#include "server/http/transport/connection.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "server/call.h"
#include "server/http/transport/request_parser.h"

namespace assay::http {
namespace {

using std::chrono::seconds;

// Longer than the minute for which load balancers keep an idle connection, so
// that they close it first.
constexpr seconds kLongestSilence(75);
// Also for a handshake, and for a new connection to send its first byte.
constexpr seconds kTimeForHead(20);
// For a refused client to end its sending, and turn to the answer.
constexpr seconds kTimeToFinish(30);

constexpr size_t kBufferBytes = 128 << 10;
static_assert(kBufferBytes > RequestParser::kLargestHead);
// Smaller pieces of a response are joined, to go out in one packet.
constexpr size_t kLargePiece = 32 << 10;

std::string HeadOf(const Response& response, bool keeps_alive) {
  size_t length = 0;
  for (const std::string& piece : response.body) length += piece.size();
  std::string head =
      absl::StrCat("HTTP/1.1 ", static_cast<int>(response.code), " ",
                   std::string(ReasonPhrase(response.code)), "\r\n");
  for (const auto& [name, value] : response.headers)
    absl::StrAppend(&head, name, ": ", value, "\r\n");
  absl::StrAppend(&head, "Content-Length: ", length,
                  "\r\nConnection: ", keeps_alive ? "keep-alive" : "close",
                  "\r\n\r\n");
  return head;
}

// It is also the body of its current request.
class Connection : public Body {
 public:
  Connection(Socket socket, const ServerOptions& options)
      : socket_(std::move(socket)), options_(options) {}

  void Serve(const TlsContext& tls) {
    if (tls == nullptr || ShakeHands(*tls)) {
      Clock::time_point deadline = DeadlineForHead();
      while (AwaitRequest(deadline) && AnswerRequest())
        deadline = Clock::now() + kLongestSilence;
    }
    if (must_finish_) socket_.Finish(Clock::now() + kTimeToFinish);
  }

  absl::StatusOr<std::string_view> Next() override {
    if (std::exchange(owes_continue_, false) && !parser_->is_done())
      RETURN_IF_ERROR(Write("HTTP/1.1 100 Continue\r\n\r\n"));
    while (!parser_->is_done()) {
      absl::StatusOr<std::string_view> piece = Parse(deadline_);
      if (!piece.ok() || !piece->empty()) return piece;
    }
    return "";
  }

 private:
  Clock::time_point DeadlineForHead() const {
    return SecondsFromNow(std::min<int64_t>(
        kTimeForHead.count(), options_.limits.max_upload_seconds));
  }

  bool ShakeHands(SSL_CTX& tls) {
    const absl::Status status = socket_.AcceptTls(tls, DeadlineForHead());
    if (absl::IsInvalidArgument(status)) Write(LastWords(status)).IgnoreError();
    must_finish_ = !status.ok();
    return status.ok();
  }

  bool AwaitRequest(Clock::time_point deadline) {
    return !unread_.empty() || Receive(deadline).ok();
  }

  // Returns whether another request may follow.
  bool AnswerRequest() {
    parser_.emplace();
    deadline_ = SecondsFromNow(options_.limits.max_upload_seconds);
    const absl::Status head = ReadHead();
    Response response = head.ok() ? Handle() : ErrorResponse(head);
    const bool keeps_alive = head.ok() && parser_->is_done() &&
                             parser_->keeps_alive() && !socket_.is_stopped() &&
                             !options_.is_draining();
    if (!Send(response, keeps_alive).ok()) return false;
    must_finish_ = !keeps_alive;
    return keeps_alive;
  }

  absl::Status ReadHead() {
    const Clock::time_point deadline = DeadlineForHead();
    while (!parser_->has_head()) RETURN_IF_ERROR(Parse(deadline).status());
    owes_continue_ = parser_->expects_continue();
    return absl::OkStatus();
  }

  Response Handle() {
    try {
      return options_.handler({.head = parser_->head(),
                               .body = *this,
                               .certified_name = socket_.certified_name(),
                               .peer = [this] { return socket_.PeerAddress(); },
                               .has_left = [this] { return HasLeft(); }});
    } catch (const std::bad_alloc&) {
      return ErrorResponse(absl::UnavailableError(
          "the server has no memory left for this request"));
    }
  }

  // A client that has closed looks like one that has only shut down its sending
  // side and waits, until a byte for it brings a reset. Every response starts
  // with the same one.
  bool HasLeft() {
    if (socket_.is_stopped()) return true;
    const Socket::Peer peer = socket_.LookAtPeer();
    if (peer == Socket::Peer::kDoneSending && !sent_first_byte_) {
      sent_first_byte_ =
          socket_.Write("H", kLongestSilence, Clock::time_point::max()).ok();
      return !sent_first_byte_;
    }
    return peer == Socket::Peer::kGone;
  }

  // One step of the parser, and a read if that needs more.
  absl::StatusOr<std::string_view> Parse(Clock::time_point deadline) {
    const size_t before = unread_.size();
    absl::StatusOr<std::string_view> piece = parser_->Take(unread_);
    if (!piece.ok() || unread_.size() < before) return piece;
    const absl::Status status =
        Receive(std::min(deadline, Clock::now() + kLongestSilence));
    if (absl::IsDeadlineExceeded(status))
      return WithCode(Code::kRequestTimeout, TooSlow());
    if (absl::IsCancelled(status)) {
      return WithCode(Code::kBadRequest,
                      absl::CancelledError("the request was cut short"));
    }
    RETURN_IF_ERROR(status);
    return "";
  }

  absl::Status TooSlow() const {
    if (Clock::now() >= deadline_) return TooSlowToArrive(options_.limits);
    return absl::DeadlineExceededError(
        parser_->has_head()
            ? absl::StrFormat("nothing of the body came for %d seconds",
                              kLongestSilence.count())
            : absl::StrFormat("the headers took more than %d seconds to arrive",
                              kTimeForHead.count()));
  }

  absl::Status Receive(Clock::time_point deadline) {
    const size_t kept = unread_.size();
    if (kept > 0) std::memmove(buffer_.get(), unread_.data(), kept);
    const absl::StatusOr<size_t> count =
        socket_.Read({buffer_.get() + kept, kBufferBytes - kept}, deadline);
    unread_ = {buffer_.get(), kept + count.value_or(0)};
    return count.status();
  }

  absl::Status Send(const Response& response, bool keeps_alive) {
    deadline_ = SecondsFromNow(options_.limits.max_upload_seconds);
    std::string joined = HeadOf(response, keeps_alive);
    if (parser_->wants_no_body()) return Write(joined);
    for (const std::string& piece : response.body) {
      if (piece.size() < kLargePiece) {
        joined += piece;
      } else {
        RETURN_IF_ERROR(Write(std::exchange(joined, {})));
        RETURN_IF_ERROR(Write(piece));
      }
    }
    return Write(joined);
  }

  absl::Status Write(std::string_view bytes) {
    if (std::exchange(sent_first_byte_, false)) bytes.remove_prefix(1);
    return socket_.Write(bytes, kLongestSilence, deadline_);
  }

  Socket socket_;
  const ServerOptions& options_;
  const std::unique_ptr<char[]> buffer_ =
      std::make_unique_for_overwrite<char[]>(kBufferBytes);
  // In `buffer_`.
  std::string_view unread_;
  // Whether the client has something of ours to read before the close.
  bool must_finish_ = false;

  // Of the current request.
  std::optional<RequestParser> parser_;
  // For the request to arrive, and then for its response to leave.
  Clock::time_point deadline_ = Clock::time_point::max();
  bool owes_continue_ = false;
  bool sent_first_byte_ = false;
};

}  // namespace

void ServeConnection(Socket socket, const TlsContext& tls,
                     const ServerOptions& options) {
  Connection(std::move(socket), options).Serve(tls);
}

std::string LastWords(const absl::Status& reason) {
  const Response response = ErrorResponse(reason);
  return HeadOf(response, /*keeps_alive=*/false) + response.body.front();
}

}  // namespace assay::http
