#include "remote/s3_settings.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/environment.h"

namespace assay {

absl::StatusOr<S3Settings> S3Settings::FromEnvironment() {
  // A secret that was made from a file often ends in a line break.
  const auto read = [](std::initializer_list<const char*> names) {
    return std::string(absl::StripAsciiWhitespace(Environment(names)));
  };
  S3Settings settings = {
      .endpoint = read({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}),
      .access_key = read({"AWS_ACCESS_KEY_ID"}),
      .secret_key = read({"AWS_SECRET_ACCESS_KEY"}),
      .session_token = read({"AWS_SESSION_TOKEN"}),
      .ca_file = read({"AWS_CA_BUNDLE"})};
  if (std::string region = read({"AWS_REGION", "AWS_DEFAULT_REGION"});
      !region.empty())
    settings.region = std::move(region);
  if (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
  if (!settings.endpoint.empty() && !settings.endpoint.starts_with("http://") &&
      !settings.endpoint.starts_with("https://")) {
    return absl::InvalidArgumentError(
        "AWS_ENDPOINT_URL must start with http:// or https://");
  }
  if (settings.access_key.empty() != settings.secret_key.empty()) {
    return absl::InvalidArgumentError(
        "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must be set together");
  }
  if (const std::string attempts = read({"AWS_MAX_ATTEMPTS"});
      !attempts.empty() &&
      (!absl::SimpleAtoi(attempts, &settings.max_attempts) ||
       settings.max_attempts < 1))
    return absl::InvalidArgumentError(
        "AWS_MAX_ATTEMPTS must be a positive integer");
  return settings;
}

}  // namespace assay
