#include "remote/http_client.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"

namespace assay {
namespace {

constexpr size_t kLongestFailure = 64 << 10;
// What libcurl's variadic calls take.
using CurlNumber = long;  // NOLINT

// What libcurl's callbacks share.
struct Transfer {
  static size_t Send(char* buffer, size_t /*one*/, size_t room,
                     Transfer* self) {
    const Body& body = self->request.body;
    const size_t size = std::min<int64_t>(room, body.size() - self->sent);
    self->failure = body.ReadAt(self->sent, {buffer, size});
    self->sent += static_cast<int64_t>(size);
    return self->failure.ok() ? size : CURL_READFUNC_ABORT;
  }

  // For a connection that turns out to have been closed.
  static int Rewind(Transfer* self, curl_off_t offset, int /*origin*/) {
    self->sent = offset;
    return CURL_SEEKFUNC_OK;
  }

  static size_t Receive(char* data, size_t /*one*/, size_t size,
                        Transfer* self) {
    self->failure = self->Take({data, size});
    return self->failure.ok() ? size : CURL_WRITEFUNC_ERROR;
  }

  static int Progress(Transfer* self, curl_off_t, curl_off_t, curl_off_t,
                      curl_off_t) {
    if (!self->request.is_cancelled || !self->request.is_cancelled()) return 0;
    self->failure = absl::CancelledError("the transfer was cancelled");
    return 1;
  }

  void ReadStatus() {
    CurlNumber status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    response.status = static_cast<int>(status);
  }

  absl::Status Take(std::string_view piece) {
    ReadStatus();
    if (!response.ok()) {
      response.body += piece.substr(0, kLongestFailure - response.body.size());
      return absl::OkStatus();
    }
    if ((received += std::ssize(piece)) > request.max_response_bytes) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "the answer has more than ", request.max_response_bytes, " bytes"));
    }
    if (request.sink) return request.sink(piece);
    response.body += piece;
    return absl::OkStatus();
  }

  CURL* curl;
  const FetchRequest& request;
  FetchResponse response;
  absl::Status failure;
  int64_t sent = 0;
  int64_t received = 0;
};

absl::StatusCode CodeOf(CURLcode result) {
  switch (result) {
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
      return absl::StatusCode::kInvalidArgument;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return absl::StatusCode::kFailedPrecondition;
    default:
      return absl::StatusCode::kUnavailable;
  }
}

void SetOptions(CURL* curl, const HttpClientOptions& options) {
  const CurlNumber stall_seconds = options.stall_limit.count();
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, stall_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  if (!options.ca_file.empty())
    curl_easy_setopt(curl, CURLOPT_CAINFO, options.ca_file.c_str());
  if (options.user.empty()) return;
  curl_easy_setopt(curl, CURLOPT_USERNAME, options.user.c_str());
  curl_easy_setopt(curl, CURLOPT_PASSWORD, options.password.c_str());
  if (options.aws_region.empty()) return;
  curl_easy_setopt(curl, CURLOPT_AWS_SIGV4,
                   absl::StrCat("aws:amz:", options.aws_region, ":s3").c_str());
}

void SetRequest(Transfer& transfer) {
  CURL* curl = transfer.curl;
  const FetchRequest& request = transfer.request;
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_NOBODY, CurlNumber{request.method == "HEAD"});
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                   CurlNumber{request.time_limit.count()});
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Transfer::Receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, Transfer::Progress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  if (!request.method.starts_with('P') && request.body.size() == 0) return;
  curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
  // Not turned off with an empty header, which libcurl 7 would sign.
  curl_easy_setopt(curl, CURLOPT_EXPECT_100_TIMEOUT_MS, 100L);
  curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE,
                   curl_off_t{request.body.size()});
  curl_easy_setopt(curl, CURLOPT_READFUNCTION, Transfer::Send);
  curl_easy_setopt(curl, CURLOPT_READDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, Transfer::Rewind);
  curl_easy_setopt(curl, CURLOPT_SEEKDATA, &transfer);
}

}  // namespace

std::string FetchResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

HttpClient::HttpClient(HttpClientOptions options)
    : options_(std::move(options)) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

absl::StatusOr<FetchResponse> HttpClient::Fetch(
    const FetchRequest& request) const {
  curl_slist* headers = nullptr;
  const absl::Cleanup free_headers = [&] { curl_slist_free_all(headers); };
  for (const std::string& header : request.headers) {
    if (header.find_first_of("\r\n") != std::string::npos)
      return absl::InvalidArgumentError(
          "a credential or a header has a line break");
    headers = curl_slist_append(headers, header.c_str());
  }

  Handle handle = TakeHandle();
  Transfer transfer = {handle.get(), request};
  std::array<char, CURL_ERROR_SIZE> error = {};
  SetOptions(handle.get(), options_);
  SetRequest(transfer);
  curl_easy_setopt(handle.get(), CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(handle.get(), CURLOPT_ERRORBUFFER, error.data());
  const CURLcode result = curl_easy_perform(handle.get());
  transfer.ReadStatus();
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(handle.get(), CURLH_HEADER, -1,
                                      header)) != nullptr;)
    transfer.response.headers[absl::AsciiStrToLower(header->name)] =
        header->value;
  curl_easy_reset(handle.get());
  {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(handle));
  }
  RETURN_IF_ERROR(transfer.failure);
  if (result == CURLE_OK) return std::move(transfer.response);
  return absl::Status(CodeOf(result), error[0] != 0
                                          ? error.data()
                                          : curl_easy_strerror(result));
}

HttpClient::Handle HttpClient::TakeHandle() const {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return {curl_easy_init(), curl_easy_cleanup};
  Handle handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

std::string UrlEncode(std::string_view text) {
  // Given a length of 0, libcurl would look for the end itself.
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, text.empty() ? "" : text.data(),
                       static_cast<int>(text.size())),
      curl_free);
  return encoded.get();
}

std::string UrlEncodePath(std::string_view path) {
  return absl::StrReplaceAll(UrlEncode(path), {{"%2F", "/"}});
}

std::string UrlDecode(std::string_view text) {
  const std::string spaced =
      absl::StrReplaceAll(std::string(text), {{"+", " "}});
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> decoded(
      curl_easy_unescape(nullptr, spaced.c_str(), 0, &size), curl_free);
  return {decoded.get(), static_cast<size_t>(size)};
}

}  // namespace assay
