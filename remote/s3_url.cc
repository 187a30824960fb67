#include "remote/s3_url.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace assay {
namespace {

constexpr std::string_view kScheme = "s3://";

// Wider than AWS's rule for new buckets, which old ones and other services
// do not keep.
bool IsBucketName(std::string_view name) {
  return !name.empty() && absl::ascii_isalnum(name.front()) &&
         std::ranges::all_of(name, [](char c) {
           return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
         });
}

}  // namespace

bool IsS3Url(std::string_view text) { return text.starts_with(kScheme); }

absl::StatusOr<S3Url> S3Url::Parse(std::string_view text) {
  const std::string_view rest =
      IsS3Url(text) ? text.substr(kScheme.size()) : "";
  const std::string_view bucket = rest.substr(0, rest.find('/'));
  if (!IsBucketName(bucket)) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quote(text), " names no bucket: write s3://BUCKET or s3://BUCKET/KEY"));
  }
  const size_t key_start = std::min(bucket.size() + 1, rest.size());
  return S3Url{std::string(bucket), std::string(rest.substr(key_start))};
}

std::string S3Url::ToString() const {
  return absl::StrCat(std::string(kScheme), bucket, "/", key);
}

std::string S3Url::AsFolder() const {
  return key.empty() || key.ends_with('/') ? key : key + "/";
}

}  // namespace assay
