#include "validator/ir/numerals.h"

#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "validator/ir/elements.h"

namespace assay {
namespace {

constexpr TypeSet kWholeTypes = kIntegerTypes | TypeSet{DataType::kBool};

}  // namespace

std::optional<std::variant<int64_t, double>> ParseNumeral(std::string_view text,
                                                          DataType target) {
  const std::string terminated(text);
  const char* begin = terminated.c_str();
  char* end = nullptr;
  std::variant<int64_t, double> number;
  if (kWholeTypes.contains(target)) {
    errno = 0;
    number = target == DataType::kUint64
                 ? static_cast<int64_t>(std::strtoull(begin, &end, 10))
                 : int64_t{std::strtoll(begin, &end, 10)};
    if (errno == ERANGE) return std::nullopt;
  } else {
    number = std::strtod(begin, &end);
  }
  if (end == begin) return std::nullopt;
  return number;
}

std::string FormatNumeral(DataType type, const std::byte* data, int64_t index) {
  if (type == DataType::kUint64)
    return absl::StrCat(LoadUnaligned<uint64_t>(data, index));
  if (kWholeTypes.contains(type))
    return absl::StrCat(LoadInteger(type, data, index));
  const double value = LoadNumber(type, data, index);
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-INF" : "INF";
  return absl::StrFormat("%.8g", value);
}

}  // namespace assay
