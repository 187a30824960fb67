#ifndef ASSAY_SERVER_HTTP_TRANSPORT_COMPRESSION_H_
#define ASSAY_SERVER_HTTP_TRANSPORT_COMPRESSION_H_

#include <memory>

#include "absl/status/statusor.h"
#include "server/http/transport/message.h"
#include "validator/ir/limits.h"

namespace assay::http {

// The request's body as its Content-Encoding means it, within
// Limits::max_decompressed_bytes. Both arguments must outlive it.
absl::StatusOr<std::unique_ptr<Body>> Decode(const Request& request,
                                             const Limits& limits);

// Compresses a body that is worth it, if the request accepts gzip or deflate.
void Encode(const Head& request, Response& response);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_TRANSPORT_COMPRESSION_H_
