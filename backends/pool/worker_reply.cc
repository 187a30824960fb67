#include "backends/pool/worker_reply.h"

#include <utility>

#include "backends/catalog.h"
#include "backends/pool/protocol.h"
#include "backends/runtime/program.h"
#include "validator/report/fault.h"

namespace assay {

using internal::Reply;

absl::Status SendReply(Channel& channel, absl::StatusOr<Reply> reply,
                       const Program* program) {
  const auto send = [&](Reply message) {
    if (program != nullptr)
      message.set_device_bytes(program->preferred_backend().device_bytes());
    return channel.Send(message);
  };
  const absl::Status status =
      reply.ok() ? send(*std::move(reply)) : reply.status();
  // A reply that is too large is refused before any of it is sent.
  return status.ok() ? status : send(FailureReply(Flatten(status)));
}

absl::StatusOr<BackendChain> Open(const internal::Load& load) {
  absl::StatusOr<BackendChain> backends = OpenBackends(
      static_cast<BackendKind>(load.backend()), load.device_index());
  if (backends.ok()) return backends;
  return absl::InternalError(backends.status().message());
}

}  // namespace assay
