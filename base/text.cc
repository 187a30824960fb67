#include "base/text.h"

#include <google/protobuf/stubs/common.h>

#include <array>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace assay {

std::string ToUtf8(std::string_view bytes) {
  if (bytes.empty()) return "";
  std::string buffer(bytes.size(), '\0');
  return {google::protobuf::internal::UTF8CoerceToStructurallyValid(
              {bytes.data(), bytes.size()}, buffer.data(), '?'),
          bytes.size()};
}

std::string Escape(std::string_view bytes) {
  const std::string text = absl::Utf8SafeCEscape(ToUtf8(bytes));
  // Terminals also obey U+0080 to U+009F, which that leaves as they are.
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\xc2' && static_cast<uint8_t>(text[i + 1]) < 0xa0) {
      absl::StrAppendFormat(&escaped, "\\u%04x",
                            static_cast<uint8_t>(text[++i]));
    } else {
      escaped += text[i];
    }
  }
  return escaped;
}

std::string Quote(std::string_view bytes) {
  constexpr size_t kLongest = 96;
  return absl::StrCat("\"", Escape(bytes.substr(0, kLongest)),
                      bytes.size() > kLongest ? "...\"" : "\"");
}

std::string HumanBytes(int64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " B");
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; value >= 1024; value /= 1024) ++unit;
  return absl::StrFormat("%.1f %s", value, kUnits[unit]);
}

}  // namespace assay
