#ifndef ASSAY_REMOTE_S3_TRANSPORT_H_
#define ASSAY_REMOTE_S3_TRANSPORT_H_

#include <map>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "remote/http_client.h"
#include "remote/s3_settings.h"

namespace assay {

// Signed requests to one bucket, which fail as S3Bucket's calls do.
// Thread-safe.
class S3Transport {
 public:
  // A signature covers the query in the order of its names.
  using Query = std::map<std::string, std::string>;

  S3Transport(std::string bucket, const S3Settings& settings);

  const S3Settings& settings() const { return settings_; }
  std::string UrlOf(const std::string& key) const;

  // Fills in the request's URL. An empty `key` is the bucket itself.
  absl::StatusOr<FetchResponse> SendOnce(const std::string& key,
                                         const Query& query,
                                         FetchRequest request) const;
  absl::StatusOr<FetchResponse> Send(const std::string& key, const Query& query,
                                     const FetchRequest& request) const;

  // Calls `attempt` until it is not UNAVAILABLE, or the attempts are used up.
  absl::Status Retry(absl::FunctionRef<absl::Status()> attempt) const;

 private:
  const std::string bucket_;
  const S3Settings settings_;
  const std::string base_url_;
  const HttpClient client_;
};

}  // namespace assay

#endif  // ASSAY_REMOTE_S3_TRANSPORT_H_
