#include "base/json_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "rapidjson/error/en.h"
#include "rapidjson/memorystream.h"
#include "rapidjson/reader.h"

namespace assay {
namespace {

using Kind = Json::Kind;

// Turns RapidJSON's events into three: Scalar(), Open() and Close().
template <typename Self>
struct Events : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Self> {
  Self& self() { return static_cast<Self&>(*this); }
  bool Keep(absl::Status outcome) {
    status = std::move(outcome);
    return status.ok();
  }

  bool Null() { return Keep(self().Scalar(Kind::kNull, "null")); }
  bool Bool(bool value) {
    return Keep(self().Scalar(Kind::kBool, value ? "true" : "false"));
  }
  bool RawNumber(const char* text, size_t size, bool /*copy*/) {
    return Keep(self().Scalar(Kind::kNumber, {text, size}));
  }
  bool String(const char* text, size_t size, bool /*copy*/) {
    return Keep(self().Scalar(Kind::kString, {text, size}));
  }
  bool StartObject() { return Keep(self().Open(Kind::kObject)); }
  bool StartArray() { return Keep(self().Open(Kind::kArray)); }
  bool EndObject(size_t /*count*/) { return self().Close(); }
  bool EndArray(size_t /*count*/) { return self().Close(); }

  absl::Status Read(rapidjson::MemoryStream& stream) {
    const rapidjson::ParseResult result =
        rapidjson::Reader().Parse < rapidjson::kParseIterativeFlag |
        rapidjson::kParseNanAndInfFlag |
        rapidjson::kParseNumbersAsStringsFlag > (stream, self());
    if (!status.ok() || (!result.IsError() && stream.src_ == stream.end_))
      return status;
    return absl::InvalidArgumentError(absl::StrFormat(
        "it is not JSON at byte %d: %s",
        result.IsError() ? result.Offset() : stream.Tell(),
        result.IsError() ? rapidjson::GetParseError_En(result.Code())
                         : "A null byte."));
  }

  absl::Status status;
};

class TreeBuilder : public Events<TreeBuilder> {
 public:
  TreeBuilder(std::string_view text, const JsonOptions& options)
      : text_(text), options_(options), stream_(text.data(), text.size()) {}

  absl::StatusOr<Json> Build() {
    RETURN_IF_ERROR(Read(stream_));
    return std::move(open_[0].items[0]);
  }

  bool Key(const char* text, size_t size, bool /*copy*/) {
    if (bulk_depth_ == 0) name_.assign(text, size);
    return true;
  }

  absl::Status Scalar(Kind kind, std::string_view text) {
    if (bulk_depth_ > 0) return absl::OkStatus();
    open_.back().items.push_back(
        {kind, std::exchange(name_, {}), std::string(text)});
    return Count();
  }

  absl::Status Open(Kind kind) {
    if (std::ssize(open_) + std::max<int64_t>(bulk_depth_ - 1, 0) >
        options_.max_depth) {
      return absl::ResourceExhaustedError(
          absl::StrCat("it nests deeper than ", options_.depth_limit));
    }
    if (bulk_depth_ > 0) {
      ++bulk_depth_;
      return absl::OkStatus();
    }
    if (kind == Kind::kArray && !name_.empty() &&
        name_ == options_.bulk_member) {
      bulk_depth_ = 1;
      // The iterative parser tells of a bracket before it takes it.
      bulk_start_ = stream_.Tell();
    }
    open_.push_back({kind, std::exchange(name_, {})});
    return Count();
  }

  bool Close() {
    if (bulk_depth_ > 0) {
      if (--bulk_depth_ > 0) return true;
      open_.back().bulk =
          text_.substr(bulk_start_, stream_.Tell() + 1 - bulk_start_);
    }
    open_[open_.size() - 2].items.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }

 private:
  // Each takes over 100 bytes, and may be written in 2.
  absl::Status Count() {
    const size_t most =
        options_.most_values + std::min<size_t>(text_.size() / 16, 1 << 20);
    if (++values_ <= most) return absl::OkStatus();
    return absl::ResourceExhaustedError(absl::StrCat(
        "it has more than ", most, " values, apart from tensors' data"));
  }

  const std::string_view text_;
  const JsonOptions& options_;
  rapidjson::MemoryStream stream_;
  // The first holds the root.
  std::vector<Json> open_ = std::vector<Json>(1);
  std::string name_;
  size_t values_ = 0;
  int64_t bulk_depth_ = 0;
  size_t bulk_start_ = 0;
};

struct ElementVisitor : Events<ElementVisitor> {
  absl::Status Scalar(Kind kind, std::string_view text) {
    return visit(kind, text);
  }
  absl::Status Open(Kind kind) {
    return kind == Kind::kArray ? absl::OkStatus() : visit(kind, "{...}");
  }
  bool Close() { return true; }

  absl::FunctionRef<absl::Status(Kind, std::string_view)> visit;
};

}  // namespace

const Json& Json::operator[](std::string_view member) const {
  static const Json& null = *new Json;
  const auto found = std::ranges::find(items, member, &Json::name);
  return found == items.end() ? null : *found;
}

absl::StatusOr<Json> ParseJson(std::string_view text,
                               const JsonOptions& options) {
  // Some editors start a file with it.
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return TreeBuilder(text, options).Build();
}

absl::Status ForEachElement(
    std::string_view bulk,
    absl::FunctionRef<absl::Status(Json::Kind, std::string_view text)> visit) {
  rapidjson::MemoryStream stream(bulk.data(), bulk.size());
  return ElementVisitor{.visit = visit}.Read(stream);
}

}  // namespace assay
