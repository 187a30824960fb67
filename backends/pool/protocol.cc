#include "backends/pool/protocol.h"

#include <string>

#include "absl/strings/str_format.h"
#include "backends/device_status.h"
#include "base/text.h"

namespace assay {

void SetTerms(const Launcher& launcher, internal::Task& task) {
  for (const LimitInfo& limit : AllLimits()) {
    task.add_limits(launcher.limits.*limit.field);
  }
  if (!launcher.sandbox.is_on) return;
  internal::Sandbox& sandbox = *task.mutable_sandbox();
  for (const std::string& path : launcher.sandbox.hidden)
    sandbox.add_hidden(path);
  for (const std::string& path : launcher.sandbox.allowed)
    sandbox.add_allowed(path);
}

Limits LimitsOf(const internal::Task& task) {
  Limits limits;
  int index = 0;
  for (const LimitInfo& limit : AllLimits()) {
    limits.*limit.field = task.limits(index++);
  }
  return limits;
}

internal::Load ToLoad(BackendKind backend, int device_index) {
  internal::Load load;
  load.set_backend(static_cast<int>(backend));
  load.set_device_index(device_index);
  return load;
}

internal::Reply FailureReply(const absl::Status& status) {
  internal::Reply reply;
  reply.set_code(status.raw_code());
  reply.set_message(ToUtf8(std::string(status.message())));
  reply.set_device_full(IsDeviceFull(status));
  return reply;
}

absl::Status StatusOf(const internal::Reply& reply) {
  if (reply.device_full()) return DeviceFullError(reply.message());
  const auto code = static_cast<absl::StatusCode>(reply.code());
  switch (code) {
    case absl::StatusCode::kOk:
    case absl::StatusCode::kCancelled:
    case absl::StatusCode::kDeadlineExceeded:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kResourceExhausted:
      return {code, reply.message()};
    default:
      return absl::InternalError(reply.message());
  }
}

absl::Status CheckOutputBytes(int64_t bytes, const Limits& limits) {
  if (bytes <= limits.max_memory_bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrFormat("the outputs take %d bytes, past %s", bytes,
                      DescribeLimit(limits, &Limits::max_memory_bytes)));
}

}  // namespace assay
