#include "validator/report/render_layout.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace assay {
namespace {

constexpr size_t kLineWidth = 80;
// One very long name should not push every other row aside.
constexpr size_t kWidestColumn = 48;

size_t Characters(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string Palette::Paint(const char* code, std::string_view text) const {
  const std::string plain(text);
  return colored_ ? absl::StrCat("\033[", code, "m", plain, "\033[0m") : plain;
}

std::vector<std::string> AlignColumns(const TextRows& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::clamp(Characters(row[i]), widths[i], kWidestColumn);
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      line.append(widths[i] - std::min(widths[i], Characters(row[i])) + 2, ' ');
    }
    absl::StripTrailingAsciiWhitespace(&line);
  }
  return lines;
}

std::string Wrap(const std::string& text, const std::string& indent) {
  std::string wrapped;
  std::string line;
  for (const absl::string_view word : absl::StrSplit(text, ' ')) {
    if (!line.empty() &&
        indent.size() + line.size() + word.size() >= kLineWidth) {
      absl::StrAppend(&wrapped, indent, line, "\n");
      line.clear();
    }
    absl::StrAppend(&line, line.empty() ? "" : " ", word);
  }
  return absl::StrCat(wrapped, indent, line, "\n");
}

std::string CountOf(int64_t count, const std::string& noun) {
  std::string digits = absl::StrCat(count);
  for (int64_t at = std::ssize(digits) - 3; at > 0; at -= 3) {
    digits.insert(at, ",");
  }
  return absl::StrCat(digits, " ", noun, count == 1 ? "" : "s");
}

}  // namespace assay
