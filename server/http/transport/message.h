#ifndef ASSAY_SERVER_HTTP_TRANSPORT_MESSAGE_H_
#define ASSAY_SERVER_HTTP_TRANSPORT_MESSAGE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace assay::http {

enum class Code : uint16_t {
  kOk = 200,
  kAccepted = 202,
  kBadRequest = 400,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kMethodNotAllowed = 405,
  kRequestTimeout = 408,
  kConflict = 409,
  kContentTooLarge = 413,
  kUnsupportedMediaType = 415,
  kTooManyRequests = 429,
  kHeadTooLarge = 431,
  kClientLeft = 499,
  kInternalError = 500,
  kNotImplemented = 501,
  kUnavailable = 503,
  kGatewayTimeout = 504,
  kInsufficientStorage = 507,
};

// Names and values, in the order that they came or go in.
using Fields = std::vector<std::pair<std::string, std::string>>;

// What comes before a request's body.
struct Head {
  // The first such header's value, or "". Case does not matter in `name`.
  std::string_view Header(std::string_view name) const;

  // Such as "GET". HEAD is given as GET, and its response loses its body.
  std::string method;
  // Percent-decoded. "/a/b" and "/a/b/" are both {"a", "b"}.
  std::vector<std::string> path;
  // Percent-decoded.
  Fields query;
  Fields headers;
  // Unknown for a chunked body.
  std::optional<uint64_t> content_length;
};

// Bytes that are pulled in pieces.
class Body {
 public:
  virtual ~Body() = default;

  // Lasts until the next call. Empty at the end, and only if nothing is
  // missing.
  virtual absl::StatusOr<std::string_view> Next() = 0;
};

// For the thread that handles it, until the handler returns.
struct Request {
  const Head& head;
  // A client that waits for "100 Continue" gets it on the first pull.
  Body& body;
  // The subject of the client's verified certificate, or "".
  const std::string& certified_name;
  // The client's address.
  std::function<std::string()> peer;
  // Whether the client has hung up, or the server is being destroyed.
  std::function<bool()> has_left;
};

struct Response {
  Code code = Code::kOk;
  // The server adds Content-Length and Connection.
  Fields headers;
  // In pieces, so that large ones need not be joined.
  std::vector<std::string> body;
  // Kept until the response is sent.
  std::shared_ptr<void> held;
};

// Fills in the path and the query of `head`.
absl::Status ParseTarget(std::string_view target, Head& head);

Response MakeResponse(std::string content_type, std::string body);
Response JsonResponse(std::string json, Code code = Code::kOk);

// A failure that ErrorResponse() answers with `code`.
absl::Status WithCode(Code code, absl::Status failure);

// {"error": message}, with the code that fits.
Response ErrorResponse(const absl::Status& failure);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_TRANSPORT_MESSAGE_H_
