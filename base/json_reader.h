#ifndef ASSAY_BASE_JSON_READER_H_
#define ASSAY_BASE_JSON_READER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace assay {

struct Json {
  enum class Kind : uint8_t { kNull, kBool, kNumber, kString, kArray, kObject };

  // A null if there is no such member.
  const Json& operator[](std::string_view member) const;
  bool is_null() const { return kind == Kind::kNull; }

  Kind kind = Kind::kNull;
  // Of a member.
  std::string name;
  // A string's contents, or a number or a boolean as it was written. A number
  // may be NaN or Infinity, as Python writes them.
  std::string text;
  // An array's elements or an object's members.
  std::vector<Json> items;
  // In place of `items` for a bulk array: its part of the parsed text.
  std::string_view bulk;
};

struct JsonOptions {
  int64_t max_depth = 64;
  // For the refusal, such as "the limit of 64 (--flag)".
  std::string depth_limit = "64";
  // An array that is a member of this name is checked but not kept, and so may
  // be of any size.
  std::string_view bulk_member;
  // Beyond one for every 16 bytes of the text.
  size_t most_values = 4096;
};

// RESOURCE_EXHAUSTED past the depth, or for so many small values that the tree
// would take many times the memory of the text.
absl::StatusOr<Json> ParseJson(std::string_view text,
                               const JsonOptions& options = {});

// Visits each value in a Json::bulk that is no array, in order.
absl::Status ForEachElement(
    std::string_view bulk,
    absl::FunctionRef<absl::Status(Json::Kind, std::string_view text)> visit);

}  // namespace assay

#endif  // ASSAY_BASE_JSON_READER_H_
