#ifndef ASSAY_BACKENDS_POOL_CHANNEL_H_
#define ASSAY_BACKENDS_POOL_CHANNEL_H_

#include <google/protobuf/message_lite.h>

#include <cstddef>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "backends/pool/caller.h"
#include "base/unique_fd.h"

namespace assay {

// Messages and descriptors over one end of a Unix socket. UNAVAILABLE means
// that the other end is gone or talks nonsense. One thread uses it at a time.
class Channel {
 public:
  static absl::StatusOr<std::pair<Channel, Channel>> CreatePair();
  explicit Channel(UniqueFd socket) : socket_(std::move(socket)) {}

  int fd() const { return socket_.get(); }

  // The channel is of no more use after a failure.
  absl::Status Send(const google::protobuf::MessageLite& message,
                    const Caller& caller = {});
  // If `caller` stops waiting, a later call picks up where this one left off.
  absl::Status Receive(google::protobuf::MessageLite& message,
                       const Caller& caller = {});

  // Lets Receive() take a whole message in one call, and so maybe more. No
  // descriptor may come after this.
  void ReadAhead() { reads_ahead_ = true; }

  absl::Status SendDescriptor(int descriptor, const Caller& caller = {});
  absl::StatusOr<UniqueFd> ReceiveDescriptor();

  // Returns when the other end is closed. Safe beside any other call.
  void AwaitClose() const;

 private:
  // Receives until `pending_` holds `size` bytes, or more.
  absl::Status Fill(size_t size, const Caller& caller);
  // After a failed call on the socket: OK once it is worth repeating.
  absl::Status AwaitRetry(int events, const Caller& caller) const;
  absl::Status Await(int events, const Caller& caller) const;

  UniqueFd socket_;
  bool reads_ahead_ = false;
  // What has come of the next message: its length, then its bytes.
  std::string pending_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_CHANNEL_H_
