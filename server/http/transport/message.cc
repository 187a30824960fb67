#include "server/http/transport/message.h"

#include <charconv>

#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/json_writer.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay::http {
namespace {

constexpr char kCodeUrl[] = "assay/http-code";

absl::StatusOr<std::string> PercentDecode(const std::string& text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    if (byte == '%') {
      const char* digits = &text[i + 1];
      i += 2;
      if (i >= text.size() ||
          std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
        return absl::InvalidArgumentError(absl::StrCat(
            Quote(text), " in the URL has a % without two hex digits"));
      }
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

Code CodeOf(const absl::Status& failure) {
  int code = 0;
  if (const auto payload = failure.GetPayload(kCodeUrl);
      payload && absl::SimpleAtoi(std::string(*payload), &code)) {
    return static_cast<Code>(code);
  }
  switch (failure.code()) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kOutOfRange:
    case absl::StatusCode::kAlreadyExists:
      return Code::kBadRequest;
    case absl::StatusCode::kUnauthenticated:
      return Code::kUnauthorized;
    case absl::StatusCode::kPermissionDenied:
      return Code::kForbidden;
    case absl::StatusCode::kNotFound:
      return Code::kNotFound;
    case absl::StatusCode::kAborted:
      return Code::kConflict;
    case absl::StatusCode::kResourceExhausted:
      return Code::kTooManyRequests;
    case absl::StatusCode::kCancelled:
      return Code::kClientLeft;
    case absl::StatusCode::kUnimplemented:
      return Code::kNotImplemented;
    case absl::StatusCode::kUnavailable:
      return Code::kUnavailable;
    case absl::StatusCode::kDeadlineExceeded:
      return Code::kGatewayTimeout;
    default:
      return Code::kInternalError;
  }
}

}  // namespace

std::string_view Head::Header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (absl::EqualsIgnoreCase(key, {name.data(), name.size()})) return value;
  }
  return {};
}

absl::Status ParseTarget(std::string_view target, Head& head) {
  using Halves = std::pair<std::string, std::string>;
  const Halves halves =
      absl::StrSplit(std::string(target), absl::MaxSplits('?', 1));
  const std::vector<std::string> segments =
      absl::StrSplit(halves.first, '/', absl::SkipEmpty());
  // A proxy may put the scheme and the host first.
  for (size_t i = target.starts_with('/') ? 0 : 2; i < segments.size(); ++i) {
    ASSIGN_OR_RETURN(head.path.emplace_back(), PercentDecode(segments[i]));
  }
  const std::string query = absl::StrReplaceAll(halves.second, {{"+", " "}});
  for (const auto field : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const Halves encoded = absl::StrSplit(field, absl::MaxSplits('=', 1));
    auto& [name, value] = head.query.emplace_back();
    ASSIGN_OR_RETURN(name, PercentDecode(encoded.first));
    ASSIGN_OR_RETURN(value, PercentDecode(encoded.second));
  }
  return absl::OkStatus();
}

Response MakeResponse(std::string content_type, std::string body) {
  Response response;
  response.headers.emplace_back("Content-Type", std::move(content_type));
  response.body.push_back(std::move(body));
  return response;
}

Response JsonResponse(std::string json, Code code) {
  Response response = MakeResponse("application/json", std::move(json));
  response.code = code;
  return response;
}

absl::Status WithCode(Code code, absl::Status failure) {
  const std::string number = absl::StrCat(static_cast<int>(code));
  failure.SetPayload(kCodeUrl, absl::Cord(number));
  return failure;
}

Response ErrorResponse(const absl::Status& failure) {
  const std::string message = JsonString(std::string(failure.message()));
  Response response =
      JsonResponse(absl::StrCat(R"({"error":)", message, "}"), CodeOf(failure));
  if (response.code == Code::kUnauthorized)
    response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace assay::http
