#ifndef ASSAY_REMOTE_HTTP_CLIENT_H_
#define ASSAY_REMOTE_HTTP_CLIENT_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/body.h"

namespace assay {

struct HttpClientOptions {
  // A PEM file of the authorities to trust, in place of the system's.
  std::string ca_file;
  // For connecting, and for a transfer in which no byte moves.
  std::chrono::seconds stall_limit{20};
  // If `user` is set, requests carry HTTP basic authentication, or with
  // `aws_region` an S3 signature (version 4).
  std::string user;
  std::string password;
  std::string aws_region;
};

// The "Fetch" names keep these apart from the HTTP server's types.
struct FetchRequest {
  std::string method = "GET";
  // http or https, percent-encoded. It is sent as it is, dots and all.
  std::string url;
  // Each "Name: value".
  std::vector<std::string> headers;

  Body body;
  // If set, takes the body of a 2xx response in place of FetchResponse::body.
  ByteSink sink;
  // Of a 2xx response's body, wherever it goes. More is RESOURCE_EXHAUSTED.
  int64_t max_response_bytes = int64_t{64} << 20;
  // For the whole exchange. Zero is no limit.
  std::chrono::milliseconds time_limit{0};
  // If set, asked about once a second. True makes the result CANCELLED.
  std::function<bool()> is_cancelled;
};

struct FetchResponse {
  bool ok() const { return status / 100 == 2; }
  // Empty if there is none. `name` is in lower case.
  std::string header(const std::string& name) const;

  int status = 0;
  std::map<std::string, std::string> headers;
  // That of a failure is cut short at 64 KiB.
  std::string body;
};

// Keeps connections open between requests. Follows no redirect, so it reaches
// only the host in the URL, or the proxy that the environment names for it.
// Thread-safe.
class HttpClient {
 public:
  explicit HttpClient(HttpClientOptions options = {});

  // Any HTTP status is a result. UNAVAILABLE is a failure or a timeout of the
  // network, which may pass; FAILED_PRECONDITION, a certificate that is not
  // trusted; INVALID_ARGUMENT, a bad URL or header. Tries only once.
  absl::StatusOr<FetchResponse> Fetch(const FetchRequest& request) const;

 private:
  using Handle = std::unique_ptr<void, void (*)(void*)>;

  Handle TakeHandle() const;

  const HttpClientOptions options_;
  mutable std::mutex mutex_;
  mutable std::vector<Handle> idle_;
};

// Percent-encodes all but letters, digits and "-._~".
std::string UrlEncode(std::string_view text);
// The same, but keeps slashes.
std::string UrlEncodePath(std::string_view path);
// Takes "+" for a space too.
std::string UrlDecode(std::string_view text);

}  // namespace assay

#endif  // ASSAY_REMOTE_HTTP_CLIENT_H_
