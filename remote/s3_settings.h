#ifndef ASSAY_REMOTE_S3_SETTINGS_H_
#define ASSAY_REMOTE_S3_SETTINGS_H_

#include <chrono>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace assay {

// How to reach S3, or a service like it.
struct S3Settings {
  // From the AWS_* variables that docs/store.md lists, and from nothing else:
  // no file is read and no metadata service is asked.
  static absl::StatusOr<S3Settings> FromEnvironment();

  // "http[s]://HOST[:PORT]", or empty for AWS.
  std::string endpoint;
  std::string region = "us-east-1";
  // Without a key, requests are not signed.
  std::string access_key;
  std::string secret_key;
  std::string session_token;
  std::string ca_file;

  // For each request.
  int max_attempts = 6;
  // Doubles with each retry, and is drawn at random up to that.
  std::chrono::milliseconds first_backoff{200};
  std::chrono::seconds stall_limit{20};
  // A larger object is sent in parts of this size, or more if 10,000 of them
  // would not hold it. S3 takes none under 5 MiB.
  int64_t part_bytes = int64_t{32} << 20;
};

}  // namespace assay

#endif  // ASSAY_REMOTE_S3_SETTINGS_H_
