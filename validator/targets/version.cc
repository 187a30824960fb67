#include "validator/targets/version.h"

#include <charconv>

namespace assay {

std::optional<Version> ParseVersion(std::string_view text) {
  Version version = {};
  for (int& part : version) {
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), part);
    if (error != std::errc() || text.front() == '-') return std::nullopt;
    text.remove_prefix(end - text.data());
    if (text.empty()) return version;
    if (text.front() != '.') return std::nullopt;
    text.remove_prefix(1);
  }
  return std::nullopt;
}

}  // namespace assay
