#include "remote/s3_transport.h"

#include <algorithm>
#include <chrono>
#include <pugixml.hpp>
#include <random>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/digest.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "remote/s3_url.h"

namespace assay {
namespace {

std::string BaseUrl(const std::string& bucket, const S3Settings& settings) {
  if (!settings.endpoint.empty())
    return absl::StrCat(settings.endpoint, "/", bucket);
  const std::string host =
      absl::StrCat("s3.", settings.region, ".amazonaws.com");
  // AWS's certificate covers only one more label.
  return absl::StrContains(bucket, '.')
             ? absl::StrCat("https://", host, "/", bucket)
             : absl::StrCat("https://", bucket, ".", host);
}

absl::StatusCode CodeOf(int status, const std::string& error) {
  using enum absl::StatusCode;
  if (error == "NoSuchBucket") return kFailedPrecondition;
  // The first is a race between conditional writes, which S3 says to retry.
  if (error == "ConditionalRequestConflict" || error == "RequestTimeout" ||
      error == "SlowDown" || error == "InternalError")
    return kUnavailable;
  switch (status) {
    case 401:
    case 403:
      return kPermissionDenied;
    case 404:
      return kNotFound;
    case 409:
    case 412:
      return kAborted;
    case 416:
      return kOutOfRange;
    case 429:
    case 500:
    case 502:
    case 503:
    case 504:
      return kUnavailable;
    default:
      return kFailedPrecondition;
  }
}

absl::Status StatusOf(const FetchRequest& request,
                      const FetchResponse& response) {
  // The end of a multipart upload can fail after it has answered 200.
  if (response.ok() && request.method != "POST") return absl::OkStatus();
  pugi::xml_document answer;
  answer.load_buffer(response.body.data(), response.body.size());
  const pugi::xml_node error = answer.child("Error");
  if (response.ok() && !error) return absl::OkStatus();
  std::string message = absl::StrCat("HTTP ", response.status);
  for (const char* part : {"Code", "Message"}) {
    if (error.child(part))
      absl::StrAppend(&message, ": ", Escape(error.child_value(part)));
  }
  if (const std::string region = response.header("x-amz-bucket-region");
      !region.empty())
    absl::StrAppend(&message, " (the bucket's AWS_REGION is ", Escape(region),
                    ")");
  return {CodeOf(response.status, error.child_value("Code")), message};
}

}  // namespace

S3Transport::S3Transport(std::string bucket, const S3Settings& settings)
    : bucket_(std::move(bucket)),
      settings_(settings),
      base_url_(BaseUrl(bucket_, settings)),
      client_({.ca_file = settings.ca_file,
               .stall_limit = settings.stall_limit,
               .user = settings.access_key,
               .password = settings.secret_key,
               .aws_region = settings.region}) {}

std::string S3Transport::UrlOf(const std::string& key) const {
  return S3Url{bucket_, key}.ToString();
}

absl::StatusOr<FetchResponse> S3Transport::SendOnce(
    const std::string& key, const Query& query, FetchRequest request) const {
  request.url = absl::StrCat(base_url_, "/", UrlEncodePath(key));
  const char* separator = "?";
  for (const auto& [name, value] : query)
    absl::StrAppend(&request.url, std::exchange(separator, "&"), name, "=",
                    UrlEncode(value));
  // With it, the service refuses bytes that were damaged on the way.
  ASSIGN_OR_RETURN(const std::string digest, DigestOf(request.body));
  request.headers.push_back("x-amz-content-sha256: " + *HexOf(digest));
  if (!settings_.session_token.empty())
    request.headers.push_back("x-amz-security-token: " +
                              settings_.session_token);

  absl::StatusOr<FetchResponse> response = client_.Fetch(request);
  const absl::Status status =
      response.ok() ? StatusOf(request, *response) : response.status();
  if (status.ok()) return response;
  return absl::Status(status.code(),
                      absl::StrCat(Escape(UrlOf(key)), ": ", status.message()));
}

absl::StatusOr<FetchResponse> S3Transport::Send(
    const std::string& key, const Query& query,
    const FetchRequest& request) const {
  absl::StatusOr<FetchResponse> response;
  RETURN_IF_ERROR(Retry(
      [&] { return (response = SendOnce(key, query, request)).status(); }));
  return response;
}

absl::Status S3Transport::Retry(
    absl::FunctionRef<absl::Status()> attempt) const {
  constexpr std::chrono::milliseconds kLongestBackoff(20'000);
  std::chrono::milliseconds backoff = settings_.first_backoff;
  for (int attempts = 1;; ++attempts) {
    absl::Status status = attempt();
    if (!absl::IsUnavailable(status) || attempts >= settings_.max_attempts)
      return status;
    std::this_thread::sleep_for(std::chrono::milliseconds(
        std::random_device()() % (backoff.count() + 1)));
    backoff = std::min(2 * backoff, kLongestBackoff);
  }
}

}  // namespace assay
