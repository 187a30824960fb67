#ifndef ASSAY_SERVER_HTTP_EXCHANGE_H_
#define ASSAY_SERVER_HTTP_EXCHANGE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "base/body.h"
#include "base/json_reader.h"
#include "server/http/transport/message.h"
#include "server/oip/handlers.h"

namespace assay::http {

// One request that was let in, as its route sees it.
struct Exchange {
  Engine& engine() const { return handlers.engine(); }

  // Gives `sink` the decoded body, piece by piece.
  absl::Status ReadBody(const ByteSink& sink) const;
  // All of it, held against Limits::max_pending_bytes. `too_large` is the
  // refusal past `most_bytes`.
  absl::StatusOr<std::string> ReadAll(int64_t most_bytes,
                                      const absl::Status& too_large) const;
  absl::StatusOr<Json> ReadJson(int64_t most_bytes = 1 << 20) const;

  oip::Handlers& handlers;
  const Request& request;
  const Caller& caller;
  // From the path. Each is empty if it has none.
  std::string name;
  std::string version;
};

using Answer = absl::StatusOr<Response>;

// As Triton writes a message: with the fields' own names, and numbers unquoted.
std::string ToPlainJson(const google::protobuf::Message& message);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_EXCHANGE_H_
