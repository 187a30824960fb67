#include "backends/pool/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay {
namespace {

using Length = uint32_t;

// Tensors and models travel apart, so this bounds only names and reports.
constexpr size_t kLargestMessage = size_t{64} << 20;
constexpr int kSendFlags = MSG_DONTWAIT | MSG_NOSIGNAL;

absl::Status Closed() { return absl::UnavailableError("the socket is closed"); }

// A descriptor travels as the ancillary data of one byte.
struct DescriptorMessage {
  DescriptorMessage() = default;
  DescriptorMessage(const DescriptorMessage&) = delete;

  char byte = 0;
  iovec data = {.iov_base = &byte, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control = {};
  msghdr header = {.msg_iov = &data,
                   .msg_iovlen = 1,
                   .msg_control = control.data(),
                   .msg_controllen = control.size()};
};

}  // namespace

absl::StatusOr<std::pair<Channel, Channel>> Channel::CreatePair() {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return absl::ErrnoToStatus(errno, "socketpair");
  }
  return std::pair(Channel(UniqueFd(ends[0])), Channel(UniqueFd(ends[1])));
}

absl::Status Channel::Send(const google::protobuf::MessageLite& message,
                           const Caller& caller) {
  const size_t size = message.ByteSizeLong();
  if (size > kLargestMessage) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "names and shapes take more than ", HumanBytes(kLargestMessage)));
  }
  const auto length = static_cast<Length>(size);
  std::string frame(AsText(std::as_bytes(std::span(&length, 1))));
  message.AppendToString(&frame);
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent = send(fd(), rest.data(), rest.size(), kSendFlags);
    if (sent < 0) {
      RETURN_IF_ERROR(AwaitRetry(POLLOUT, caller));
    } else {
      rest.remove_prefix(sent);
    }
  }
  return absl::OkStatus();
}

absl::Status Channel::Receive(google::protobuf::MessageLite& message,
                              const Caller& caller) {
  RETURN_IF_ERROR(Fill(sizeof(Length), caller));
  const auto length = LoadUnaligned<Length>(pending_.data());
  if (length <= kLargestMessage) {
    RETURN_IF_ERROR(Fill(sizeof(Length) + length, caller));
    const bool is_sound =
        message.ParseFromArray(pending_.data() + sizeof(Length), length);
    pending_.erase(0, sizeof(Length) + length);
    if (is_sound) return absl::OkStatus();
  }
  return absl::UnavailableError("a message is malformed");
}

absl::Status Channel::SendDescriptor(int descriptor, const Caller& caller) {
  DescriptorMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(descriptor));
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof(descriptor));
  while (sendmsg(fd(), &message.header, kSendFlags) < 0) {
    RETURN_IF_ERROR(AwaitRetry(POLLOUT, caller));
  }
  return absl::OkStatus();
}

absl::StatusOr<UniqueFd> Channel::ReceiveDescriptor() {
  DescriptorMessage message;
  while (recvmsg(fd(), &message.header, MSG_CMSG_CLOEXEC) < 0) {
    RETURN_IF_ERROR(AwaitRetry(POLLIN, {}));
  }
  const cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  if (rights == nullptr) return Closed();
  return UniqueFd(LoadUnaligned<int>(CMSG_DATA(rights)));
}

void Channel::AwaitClose() const {
  pollfd socket = {.fd = fd(), .events = POLLRDHUP};
  while (poll(&socket, 1, -1) < 0 && errno == EINTR) {
  }
}

absl::Status Channel::Fill(size_t size, const Caller& caller) {
  std::array<char, 16384> piece;
  while (pending_.size() < size) {
    // An answer is never there at once.
    if (pending_.empty()) RETURN_IF_ERROR(Await(POLLIN, caller));
    const size_t wanted = reads_ahead_
                              ? piece.size()
                              : std::min(piece.size(), size - pending_.size());
    const ssize_t got = recv(fd(), piece.data(), wanted, MSG_DONTWAIT);
    if (got == 0) return Closed();
    if (got < 0) {
      RETURN_IF_ERROR(AwaitRetry(POLLIN, caller));
    } else {
      pending_.append(piece.data(), got);
    }
  }
  return absl::OkStatus();
}

absl::Status Channel::AwaitRetry(int events, const Caller& caller) const {
  if (errno == EPIPE || errno == ECONNRESET) return Closed();
  if (errno != EAGAIN && errno != EINTR) {
    return absl::ErrnoToStatus(errno, "a worker's socket");
  }
  return Await(events, caller);
}

absl::Status Channel::Await(int events, const Caller& caller) const {
  pollfd socket = {.fd = fd(), .events = static_cast<int16_t>(events)};
  while (true) {
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(
        caller.NextCheck() - Clock::now());
    if (poll(&socket, 1, std::max<int64_t>(wait.count(), 0)) > 0) {
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(caller.Check());
  }
}

}  // namespace assay
