#ifndef ASSAY_REMOTE_S3_URL_H_
#define ASSAY_REMOTE_S3_URL_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace assay {

bool IsS3Url(std::string_view text);

// "s3://BUCKET[/KEY]". As in AWS's tools, the key is not percent-encoded.
struct S3Url {
  static absl::StatusOr<S3Url> Parse(std::string_view text);

  std::string ToString() const;
  // The key as a prefix for others: empty, or ending in a slash.
  std::string AsFolder() const;

  std::string bucket;
  std::string key;
};

}  // namespace assay

#endif  // ASSAY_REMOTE_S3_URL_H_
