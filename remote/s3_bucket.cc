#include "remote/s3_bucket.h"

#include <algorithm>
#include <pugixml.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "remote/s3_transport.h"

namespace assay {
namespace {

std::vector<std::string> HeadersOf(const S3Condition& condition) {
  if (condition.is_new) return {"If-None-Match: *"};
  if (condition.etag.empty()) return {};
  return {"If-Match: " + condition.etag};
}

absl::Status Malformed(const std::string& url) {
  return absl::UnavailableError(
      absl::StrCat(Escape(url), ": the answer is not S3's"));
}

std::chrono::system_clock::time_point TimeOf(const char* format,
                                             const std::string& text) {
  // What cannot be read is recent, so that nothing is taken for garbage.
  absl::Time time;
  return absl::ParseTime(format, text, &time, nullptr)
             ? absl::ToChronoTime(time)
             : std::chrono::system_clock::now();
}

absl::Status SendParts(const S3Transport& transport, const std::string& key,
                       const Body& body, const S3Condition& condition,
                       const std::string& upload_id) {
  constexpr int64_t kMostParts = 10'000;
  const int64_t part_bytes =
      std::max(transport.settings().part_bytes, body.size() / kMostParts + 1);
  std::string parts = "<CompleteMultipartUpload>";
  for (int64_t index = 0; index * part_bytes < body.size(); ++index) {
    ASSIGN_OR_RETURN(
        const FetchResponse stored,
        transport.Send(
            key,
            {{"partNumber", absl::StrCat(index + 1)}, {"uploadId", upload_id}},
            {.method = "PUT",
             .body = body.Slice(index * part_bytes, part_bytes)}));
    absl::StrAppend(&parts, "<Part><PartNumber>", index + 1,
                    "</PartNumber><ETag>", stored.header("etag"),
                    "</ETag></Part>");
  }
  parts += "</CompleteMultipartUpload>";
  return transport
      .Send(key, {{"uploadId", upload_id}},
            {.method = "POST",
             .headers = HeadersOf(condition),
             .body = Body::OfBytes(parts)})
      .status();
}

absl::Status PutInParts(const S3Transport& transport, const std::string& key,
                        const Body& body, const S3Condition& condition) {
  ASSIGN_OR_RETURN(const FetchResponse started,
                   transport.Send(key, {{"uploads", ""}}, {.method = "POST"}));
  pugi::xml_document answer;
  answer.load_buffer(started.body.data(), started.body.size());
  const std::string upload_id =
      answer.document_element().child_value("UploadId");
  if (upload_id.empty()) return Malformed(transport.UrlOf(key));
  absl::Status status = SendParts(transport, key, body, condition, upload_id);
  // Parts that are left would be paid for.
  if (!status.ok())
    transport.SendOnce(key, {{"uploadId", upload_id}}, {.method = "DELETE"})
        .IgnoreError();
  return status;
}

}  // namespace

absl::StatusOr<S3Bucket> S3Bucket::Open(const std::string& name) {
  ASSIGN_OR_RETURN(const S3Settings settings, S3Settings::FromEnvironment());
  return S3Bucket(name, settings);
}

S3Bucket::S3Bucket(const std::string& name, const S3Settings& settings)
    : transport_(std::make_shared<S3Transport>(name, settings)) {}

std::string S3Bucket::UrlOf(const std::string& key) const {
  return transport_->UrlOf(key);
}

absl::StatusOr<S3Object> S3Bucket::Head(const std::string& key) const {
  ASSIGN_OR_RETURN(const FetchResponse response,
                   transport_->Send(key, {}, {.method = "HEAD"}));
  S3Object object = {.key = key,
                     .etag = response.header("etag"),
                     .modified = TimeOf("%a, %d %b %Y %H:%M:%S GMT",
                                        response.header("last-modified"))};
  if (!absl::SimpleAtoi(response.header("content-length"), &object.size_bytes))
    return Malformed(UrlOf(key));
  return object;
}

absl::StatusOr<std::string> S3Bucket::Get(const std::string& key,
                                          int64_t max_bytes,
                                          const S3Range& range) const {
  std::string bytes;
  const auto append = [&](std::string_view piece) {
    bytes += piece;
    if (std::ssize(bytes) <= max_bytes) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        absl::StrCat("it has more than ", max_bytes, " bytes"));
  };
  // Starting over, it needs no proof that the object is still the same.
  RETURN_IF_ERROR(transport_->Retry([&] {
    bytes.clear();
    return ReadOnce(key, append, range);
  }));
  return bytes;
}

absl::Status S3Bucket::Read(const std::string& key,
                            const ByteSink& sink) const {
  ASSIGN_OR_RETURN(const S3Object object, Head(key));
  S3Range rest = {.size = object.size_bytes, .etag = object.etag};
  const auto advance = [&](std::string_view piece) {
    rest.offset += std::ssize(piece);
    rest.size -= std::ssize(piece);
    return sink(piece);
  };
  return transport_->Retry(
      [&] { return ReadOnce(key, advance, S3Range(rest)); });
}

absl::Status S3Bucket::ReadOnce(const std::string& key, const ByteSink& sink,
                                const S3Range& range) const {
  if (range.size == 0) return absl::OkStatus();
  int64_t received = 0;
  FetchRequest request = {
      .headers = HeadersOf({.etag = range.etag}),
      .sink =
          [&](std::string_view piece) {
            received += std::ssize(piece);
            return sink(piece);
          },
      .max_response_bytes = range.size < 0 ? INT64_MAX : range.size};
  if (range.offset > 0 || range.size > 0) {
    request.headers.push_back(absl::StrCat(
        "Range: bytes=", range.offset, "-",
        range.size < 0 ? "" : absl::StrCat(range.offset + range.size - 1)));
  }
  RETURN_IF_ERROR(transport_->SendOnce(key, {}, request).status());
  if (received >= range.size) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat(Escape(UrlOf(key)), " ends too soon"));
}

absl::Status S3Bucket::Put(const std::string& key, const Body& body,
                           const S3Condition& condition) const {
  if (body.size() > transport_->settings().part_bytes)
    return PutInParts(*transport_, key, body, condition);
  return transport_
      ->Send(key, {},
             {.method = "PUT", .headers = HeadersOf(condition), .body = body})
      .status();
}

absl::Status S3Bucket::Delete(const std::string& key) const {
  const absl::Status status =
      transport_->Send(key, {}, {.method = "DELETE"}).status();
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

absl::Status S3Bucket::List(
    const std::string& prefix,
    const std::function<absl::Status(const S3Object&)>& visit) const {
  // XML cannot hold every character that a key can.
  S3Transport::Query query = {
      {"encoding-type", "url"}, {"list-type", "2"}, {"prefix", prefix}};
  while (true) {
    ASSIGN_OR_RETURN(const FetchResponse response,
                     transport_->Send("", query, {}));
    pugi::xml_document answer;
    const bool is_whole =
        answer.load_buffer(response.body.data(), response.body.size());
    const pugi::xml_node page = answer.child("ListBucketResult");
    if (!is_whole || !page) return Malformed(UrlOf(prefix));
    for (const pugi::xml_node entry : page.children("Contents")) {
      const char* key = entry.child_value("Key");
      RETURN_IF_ERROR(
          visit({.key = page.child("EncodingType") ? UrlDecode(key) : key,
                 .size_bytes = entry.child("Size").text().as_llong(),
                 .etag = entry.child_value("ETag"),
                 .modified = TimeOf(absl::RFC3339_full,
                                    entry.child_value("LastModified"))}));
    }
    // A page may be short, or empty, and yet not be the last.
    if (!page.child("IsTruncated").text().as_bool()) return absl::OkStatus();
    const std::string next = page.child_value("NextContinuationToken");
    if (std::exchange(query["continuation-token"], next) == next)
      return Malformed(UrlOf(prefix));
  }
}

}  // namespace assay
