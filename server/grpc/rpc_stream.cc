#include "server/grpc/rpc_stream.h"

#include <google/protobuf/io/gzip_stream.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <climits>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/call.h"

namespace assay {
namespace {

using google::protobuf::io::GzipInputStream;
using Serializer = grpc::SerializationTraits<RpcStream::Message>;

// gRPC's C++ API does not tell. No request starts as gzip or zlib data does:
// with an unknown wire type, or with a number in field 15.
bool IsCompressed(grpc::ByteBuffer& bytes) {
  grpc::ProtoBufferReader reader(&bytes);
  const void* data = nullptr;
  int size = 0;
  while (size == 0) {
    if (!reader.Next(&data, &size)) return false;
  }
  const uint8_t first = *static_cast<const uint8_t*>(data);
  return first == 0x1F || first == 0x78;
}

absl::Status Malformed(const RpcStream::Message& message) {
  return absl::InvalidArgumentError(
      absl::StrCat("the request is not a well-formed ", message.GetTypeName()));
}

}  // namespace

RpcStream::RpcStream(grpc::ServerContext& context, Bytes& bytes,
                     const Limits& limits, Watchdog& watchdog)
    : context_(context),
      bytes_(bytes),
      limits_(limits),
      watchdog_(watchdog),
      arrival_deadline_(SecondsFromNow(limits.max_upload_seconds)) {}

std::string_view RpcStream::header(const char* name) const {
  const auto found = context_.client_metadata().find(name);
  if (found == context_.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

absl::StatusOr<bool> RpcStream::Read(Message& message, Quota::Lease& held) {
  grpc::ByteBuffer bytes;
  const Watchdog::Watch watch = CancelAt(arrival_deadline_);
  const bool has_arrived = bytes_.Read(&bytes);
  if (Clock::now() > arrival_deadline_) return TooSlowToArrive(limits_);
  if (!has_arrived) return false;
  if (IsCompressed(bytes)) {
    RETURN_IF_ERROR(Expand(bytes, message, held));
    return true;
  }
  RETURN_IF_ERROR(held.Grow(static_cast<int64_t>(bytes.Length())));
  if (!Serializer::Deserialize(&bytes, &message).ok())
    return Malformed(message);
  return true;
}

absl::Status RpcStream::ReadFirst(Message& message, Quota::Lease& held) {
  ASSIGN_OR_RETURN(const bool has_arrived, Read(message, held));
  if (has_arrived) return absl::OkStatus();
  return absl::InvalidArgumentError("the call has no request");
}

// Measures first, so that what is refused takes no memory.
absl::Status RpcStream::Expand(grpc::ByteBuffer& bytes, Message& message,
                               Quota::Lease& held) const {
  grpc::ProtoBufferReader measured(&bytes);
  GzipInputStream measuring(&measured);
  const void* data = nullptr;
  int64_t total = 0;
  for (int size = 0; measuring.Next(&data, &size);) {
    total += size;
    if (total > limits_.max_decompressed_bytes) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "the request expands to more bytes than ",
          DescribeLimit(limits_, &Limits::max_decompressed_bytes)));
    }
    RETURN_IF_ERROR(held.Grow(size));
  }
  grpc::ProtoBufferReader parsed(&bytes);
  GzipInputStream parsing(&parsed);
  if (measuring.ZlibErrorCode() < 0 ||
      !message.ParseFromZeroCopyStream(&parsing))
    return Malformed(message);
  return absl::OkStatus();
}

absl::Status RpcStream::Write(const Message& message,
                              grpc::WriteOptions options) {
  if (message.ByteSizeLong() > INT_MAX) {
    return absl::ResourceExhaustedError(
        "the answer does not fit in one message of 2 GiB; "
        "assay.v1.ModelService/Run streams outputs");
  }
  grpc::ByteBuffer bytes;
  bool is_own = false;
  if (!Serializer::Serialize(message, &bytes, &is_own).ok())
    return absl::InternalError("the answer could not be encoded");
  const Watchdog::Watch watch =
      CancelAt(SecondsFromNow(limits_.max_upload_seconds));
  if (bytes_.Write(bytes, options)) return absl::OkStatus();
  return absl::CancelledError("the client left");
}

Watchdog::Watch RpcStream::CancelAt(Clock::time_point deadline) const {
  return {watchdog_, deadline, [this] { context_.TryCancel(); }};
}

}  // namespace assay
