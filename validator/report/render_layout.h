#ifndef ASSAY_VALIDATOR_REPORT_RENDER_LAYOUT_H_
#define ASSAY_VALIDATOR_REPORT_RENDER_LAYOUT_H_

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Colours text for a terminal, or leaves it alone.
class Palette {
 public:
  explicit Palette(bool colored = false) : colored_(colored) {}

  std::string Bold(std::string_view text) const { return Paint("1", text); }
  std::string Red(std::string_view text) const { return Paint("1;31", text); }
  std::string Green(std::string_view text) const { return Paint("1;32", text); }
  std::string Yellow(std::string_view text) const {
    return Paint("1;33", text);
  }
  std::string Magenta(std::string_view text) const {
    return Paint("1;35", text);
  }
  std::string Cyan(std::string_view text) const { return Paint("1;36", text); }

 private:
  std::string Paint(const char* code, std::string_view text) const;

  bool colored_;
};

using TextRows = std::vector<std::vector<std::string>>;

// One line for each row, in columns. Only a row's last cell may be coloured.
std::vector<std::string> AlignColumns(const TextRows& rows);

// Breaks `text` between words, into lines that start with `indent`.
std::string Wrap(const std::string& text, const std::string& indent);

// "1 error", "12,500 errors".
std::string CountOf(int64_t count, const std::string& noun);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_RENDER_LAYOUT_H_
