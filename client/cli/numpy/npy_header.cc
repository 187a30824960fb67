#include "client/cli/numpy/npy_header.h"

#include <charconv>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kVersionBytes = 2;
constexpr size_t kDataAlignment = 64;

// Reads the few Python literals that a header holds.
class DictParser {
 public:
  explicit DictParser(std::string_view text) : whole_(text), rest_(text) {}

  absl::StatusOr<NpyHeader> Parse() {
    NpyHeader header;
    std::set<std::string> keys;
    if (!Consume("{")) return Malformed();
    while (!Consume("}")) {
      const std::optional<std::string> key = String();
      if (!key || !Consume(":")) return Malformed();
      if (key == "descr" && Consume("[")) {
        return absl::InvalidArgumentError(
            "it holds a structured array: save each field on its own");
      }
      if (!Value(*key, header)) return Malformed();
      keys.insert(*key);
      Consume(",");
    }
    if (keys.size() != 3) return Malformed();
    return header;
  }

 private:
  absl::Status Malformed() const {
    return absl::InvalidArgumentError("its header is malformed: " +
                                      Quote(whole_));
  }

  void SkipSpace() {
    rest_.remove_prefix(
        std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool Consume(std::string_view token) {
    SkipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::optional<std::string> String() {
    for (const char* quote : {"'", "\""}) {
      if (!Consume(quote)) continue;
      const size_t end = rest_.find(quote);
      if (end == std::string_view::npos) return std::nullopt;
      std::string text(rest_.substr(0, end));
      rest_.remove_prefix(end + 1);
      return text;
    }
    return std::nullopt;
  }

  bool Extents(std::vector<int64_t>& extents) {
    extents.clear();
    if (!Consume("(")) return false;
    while (!Consume(")")) {
      int64_t extent = 0;
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc() || extent < 0) return false;
      extents.push_back(extent);
      rest_.remove_prefix(end - rest_.data());
      Consume("L");  // Python 2 wrote its long integers so.
      Consume(",");
    }
    return true;
  }

  bool Value(const std::string& key, NpyHeader& header) {
    if (key == "descr") {
      header.descr = String().value_or("");
      return !header.descr.empty();
    }
    if (key == "fortran_order") {
      header.fortran_order = Consume("True");
      return header.fortran_order || Consume("False");
    }
    return key == "shape" && Extents(header.shape);
  }

  std::string_view whole_;
  std::string_view rest_;
};

absl::Status CheckMagic(std::string_view file) {
  if (file.empty()) return absl::InvalidArgumentError("it is empty");
  if (file.starts_with("PK")) {
    return absl::InvalidArgumentError(
        "it is a zip archive such as .npz: save each array with numpy.save");
  }
  if (!kMagic.starts_with(file.substr(0, kMagic.size()))) {
    return absl::InvalidArgumentError(
        "it is not a .npy file: write one with numpy.save");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string_view> Take(std::string_view& file, size_t size) {
  if (file.size() < size) {
    return absl::InvalidArgumentError("it is truncated inside its header");
  }
  const std::string_view taken = file.substr(0, size);
  file.remove_prefix(size);
  return taken;
}

}  // namespace

absl::StatusOr<NpyHeader> ConsumeNpyHeader(std::string_view& file) {
  RETURN_IF_ERROR(CheckMagic(file));
  ASSIGN_OR_RETURN(const std::string_view start,
                   Take(file, kMagic.size() + kVersionBytes));
  const int version = static_cast<uint8_t>(start[kMagic.size()]);
  if (version < 1 || version > 3) {
    return absl::InvalidArgumentError(absl::StrCat(
        "it has .npy version ", version, ", and Assay reads 1 to 3"));
  }
  ASSIGN_OR_RETURN(const std::string_view length,
                   Take(file, version == 1 ? 2 : 4));
  ASSIGN_OR_RETURN(
      const std::string_view dict,
      Take(file, version == 1 ? LoadUnaligned<uint16_t>(length.data())
                              : LoadUnaligned<uint32_t>(length.data())));
  return DictParser(dict).Parse();
}

std::string FormatNpyHeader(const std::string& descr,
                            const std::vector<int64_t>& shape) {
  std::string dict = absl::StrCat(
      "{'descr': '", descr, "', 'fortran_order': False, 'shape': (",
      absl::StrJoin(shape, ", "), shape.size() == 1 ? "," : "", "), }");
  const size_t unpadded =
      kMagic.size() + kVersionBytes + sizeof(uint16_t) + dict.size() + 1;
  dict.append(-unpadded % kDataAlignment, ' ');
  dict += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(dict.size()),
                                          static_cast<char>(dict.size() >> 8)};
  return std::string(kMagic) + version_and_length + dict;
}

}  // namespace assay::cli
