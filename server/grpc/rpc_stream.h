#ifndef ASSAY_SERVER_GRPC_RPC_STREAM_H_
#define ASSAY_SERVER_GRPC_RPC_STREAM_H_

#include <google/protobuf/message_lite.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/sync_stream.h>

#include <string_view>

#include "absl/status/statusor.h"
#include "server/quota.h"
#include "server/watchdog.h"

namespace assay {

// The messages of one call, within the limits. One thread may read while
// another writes.
class RpcStream {
 public:
  using Message = google::protobuf::MessageLite;
  using Bytes = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

  RpcStream(grpc::ServerContext& context, Bytes& bytes, const Limits& limits,
            Watchdog& watchdog);

  grpc::ServerContext& context() const { return context_; }
  // Empty if it is absent.
  std::string_view header(const char* name) const;

  // False at the end of the stream, or if the client has left. Adds the size of
  // `message` to `held`. All of a call's messages have to arrive within
  // Limits::max_upload_seconds.
  absl::StatusOr<bool> Read(Message& message, Quota::Lease& held);
  // For a call that needs a message.
  absl::Status ReadFirst(Message& message, Quota::Lease& held);
  // For a stream of separate requests, which may last for ever.
  void LiftArrivalLimit() { arrival_deadline_ = Clock::time_point::max(); }

  // CANCELLED if the client has left, or does not take it within that limit.
  absl::Status Write(const Message& message) { return Write(message, {}); }
  // Sends it together with the call's status.
  absl::Status WriteLast(const Message& message) {
    return Write(message, grpc::WriteOptions().set_last_message());
  }

 private:
  absl::Status Expand(grpc::ByteBuffer& bytes, Message& message,
                      Quota::Lease& held) const;
  absl::Status Write(const Message& message, grpc::WriteOptions options);
  Watchdog::Watch CancelAt(Clock::time_point deadline) const;

  grpc::ServerContext& context_;
  Bytes& bytes_;
  const Limits& limits_;
  Watchdog& watchdog_;
  Clock::time_point arrival_deadline_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_RPC_STREAM_H_
