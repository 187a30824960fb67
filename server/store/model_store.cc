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

absl::Status ModelNotFound(std::string_view name, int64_t version) {
  return absl::NotFoundError(
      version == 0 ? absl::StrFormat("no model is named %s", Quote(name))
                   : absl::StrFormat("model %s has no version %d", Quote(name),
                                     version));
}

}  // namespace assay
