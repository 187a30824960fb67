#define ZLIB_CONST
#include "server/http/transport/compression.h"

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay::http {
namespace {

constexpr size_t kPieceBytes = 128 << 10;
// Added to zlib's window bits.
constexpr int kWriteGzip = 16;
constexpr int kReadEither = 32;

void SetInput(z_stream& stream, std::string_view bytes) {
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
}

void SetOutput(z_stream& stream, std::string& room) {
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = room.size();
}

class PlainBody : public Body {
 public:
  explicit PlainBody(Body& source) : source_(source) {}
  absl::StatusOr<std::string_view> Next() override { return source_.Next(); }

 private:
  Body& source_;
};

class InflatedBody : public Body {
 public:
  InflatedBody(Body& source, const Limits& limits)
      : source_(source), limits_(limits) {
    inflateInit2(&stream_, MAX_WBITS + kReadEither);
  }
  ~InflatedBody() override { inflateEnd(&stream_); }

  absl::StatusOr<std::string_view> Next() override {
    while (true) {
      // zlib may hold more output when it has filled the room.
      if (stream_.avail_in == 0 &&
          (is_whole_ || stream_.avail_out > 0 || stream_.total_in == 0)) {
        ASSIGN_OR_RETURN(const std::string_view more, source_.Next());
        if (more.empty() && is_whole_) return "";
        if (more.empty())
          return absl::InvalidArgumentError("the compressed body is cut short");
        SetInput(stream_, more);
      }
      // gzip files may be joined.
      if (is_whole_) inflateReset(&stream_);
      SetOutput(stream_, piece_);
      const int result = inflate(&stream_, Z_NO_FLUSH);
      is_whole_ = result == Z_STREAM_END;
      if (result != Z_OK && result != Z_BUF_ERROR && !is_whole_) {
        return absl::InvalidArgumentError(
            absl::StrCat("the body is not as its Content-Encoding says: ",
                         stream_.msg == nullptr ? "" : stream_.msg));
      }
      const size_t size = piece_.size() - stream_.avail_out;
      if ((total_ += static_cast<int64_t>(size)) >
          limits_.max_decompressed_bytes) {
        return WithCode(
            Code::kContentTooLarge,
            absl::ResourceExhaustedError(absl::StrCat(
                "the request expands to more bytes than ",
                DescribeLimit(limits_, &Limits::max_decompressed_bytes))));
      }
      if (size > 0) return std::string_view(piece_).substr(0, size);
    }
  }

 private:
  Body& source_;
  const Limits& limits_;
  z_stream stream_ = {};
  std::string piece_ = std::string(kPieceBytes, '\0');
  int64_t total_ = 0;
  bool is_whole_ = false;
};

// Empty for neither.
std::string ChooseEncoding(const Head& request) {
  const std::string accepted =
      absl::AsciiStrToLower(std::string(request.Header("Accept-Encoding")));
  for (const absl::string_view item : absl::StrSplit(accepted, ',')) {
    const std::vector<std::string> words =
        absl::StrSplit(item, absl::ByAnyChar(" \t;="), absl::SkipEmpty());
    double weight = 1;
    if (words.empty() || (words.size() > 2 &&
                          absl::SimpleAtod(words[2], &weight) && weight == 0))
      continue;
    if (words[0] == "gzip" || words[0] == "deflate") return words[0];
  }
  return "";
}

}  // namespace

absl::StatusOr<std::unique_ptr<Body>> Decode(const Request& request,
                                             const Limits& limits) {
  const std::string encoding = absl::AsciiStrToLower(
      std::string(request.head.Header("Content-Encoding")));
  if (encoding.empty() || encoding == "identity")
    return std::make_unique<PlainBody>(request.body);
  if (encoding == "gzip" || encoding == "deflate")
    return std::make_unique<InflatedBody>(request.body, limits);
  return WithCode(Code::kUnsupportedMediaType,
                  absl::InvalidArgumentError(
                      absl::StrCat("the Content-Encoding ", Quote(encoding),
                                   " is not gzip or deflate")));
}

void Encode(const Head& request, Response& response) {
  constexpr size_t kLeastBytes = 1024;
  size_t size = 0;
  for (const std::string& piece : response.body) size += piece.size();
  const std::string encoding =
      size < kLeastBytes ? "" : ChooseEncoding(request);
  z_stream stream = {};
  if (encoding.empty() ||
      deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED,
                   MAX_WBITS + (encoding == "gzip" ? kWriteGzip : 0),
                   MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    return;
  std::vector<std::string> plain = std::exchange(response.body, {});
  const auto add = [&](std::string_view bytes, int flush) {
    SetInput(stream, bytes);
    do {
      if (stream.avail_out == 0)
        SetOutput(stream, response.body.emplace_back(
                              std::min(size, kPieceBytes), '\0'));
      deflate(&stream, flush);
    } while (stream.avail_out == 0);
  };
  for (std::string& piece : plain) {
    for (size_t at = 0; at < piece.size(); at += kPieceBytes)
      add(std::string_view(piece).substr(at, kPieceBytes), Z_NO_FLUSH);
    std::string().swap(piece);
  }
  add("", Z_FINISH);
  response.body.back().resize(response.body.back().size() - stream.avail_out);
  deflateEnd(&stream);
  response.headers.emplace_back("Content-Encoding", encoding);
}

}  // namespace assay::http
