#include "server/store/model_store.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/text.h"

namespace assay {

absl::Status CheckModelName(std::string_view name) {
  constexpr size_t kLongest = 128;
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  };
  if (!name.empty() && name.size() <= kLongest &&
      absl::ascii_isalnum(name.front()) && std::ranges::all_of(name, allowed)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s cannot name a model: a name is 1 to %d ASCII letters, digits, '.', "
      "'_' and '-', and starts with a letter or a digit",
      Quote(name), kLongest));
}

absl::Status CheckHighest(std::optional<int64_t> expected, int64_t highest) {
  if (expected.value_or(highest) == highest) return absl::OkStatus();
  return absl::AbortedError(
      "another upload or a delete of this name came first");
}

absl::Status CheckRoom(int64_t stored_bytes, int64_t new_bytes,
                       const Limits& limits) {
  if (new_bytes == 0 || new_bytes <= limits.max_store_bytes - stored_bytes)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrFormat(
      "the store holds %d bytes, and %d more would pass %s", stored_bytes,
      new_bytes, DescribeLimit(limits, &Limits::max_store_bytes)));
}

absl::Status ModelNotFound(std::string_view name, int64_t version) {
  return absl::NotFoundError(
      version == 0 ? absl::StrFormat("no model is named %s", Quote(name))
                   : absl::StrFormat("model %s has no version %d", Quote(name),
                                     version));
}

}  // namespace assay
