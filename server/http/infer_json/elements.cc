#include "server/http/infer_json/elements.h"

#include <array>
#include <charconv>
#include <cmath>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/bytes.h"
#include "base/half.h"
#include "base/json_writer.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/ir/elements.h"

namespace assay::http {
namespace {

using Reserve = absl::FunctionRef<absl::Status(int64_t)>;

// Has `text` accounted for as it grows.
absl::Status Account(const std::string& text, size_t& reserved,
                     Reserve reserve) {
  if (text.capacity() <= reserved) return absl::OkStatus();
  return reserve(static_cast<int64_t>(
      text.capacity() - std::exchange(reserved, text.capacity())));
}

// Calls `use` with a value of the type that elements are stored as.
template <typename Use>
absl::StatusOr<std::string> WithType(DataType type, const Use& use) {
  switch (type) {
    case DataType::kBool:
      return use(bool{});
    case DataType::kInt8:
      return use(int8_t{});
    case DataType::kInt16:
      return use(int16_t{});
    case DataType::kInt32:
      return use(int32_t{});
    case DataType::kInt64:
      return use(int64_t{});
    case DataType::kUint8:
      return use(uint8_t{});
    case DataType::kUint16:
      return use(uint16_t{});
    case DataType::kUint32:
      return use(uint32_t{});
    case DataType::kUint64:
      return use(uint64_t{});
    case DataType::kFloat16:
      return use(Float16{});
    case DataType::kBfloat16:
      return use(Bfloat16{});
    case DataType::kFloat32:
      return use(float{});
    case DataType::kFloat64:
      return use(double{});
    case DataType::kString:
      return use(std::string_view());
    default:
      return absl::InvalidArgumentError(
          absl::StrCat(TypeName(type), " travels only as binary data"));
  }
}

template <typename T>
bool AppendElement(Json::Kind kind, std::string_view text, std::string& raw) {
  T value = {};
  if constexpr (std::is_same_v<T, std::string_view>) {
    raw += EncodeStrings({&text, 1});
    return kind == Json::Kind::kString;
  } else if constexpr (std::is_same_v<T, bool>) {
    value = text == "true" || text == "1";
    if (kind == Json::Kind::kString ||
        !(value || text == "false" || text == "0"))
      return false;
  } else if (kind != Json::Kind::kNumber) {
    return false;
  } else if constexpr (std::is_integral_v<T>) {
    // Some languages write every number with a fraction.
    if (text.ends_with(".0")) text.remove_suffix(2);
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end()) return false;
  } else {
    double wide = 0;
    if (!absl::SimpleAtod({text.data(), text.size()}, &wide)) return false;
    value = static_cast<T>(
        static_cast<
            std::conditional_t<std::is_same_v<T, double>, double, float>>(
            wide));
  }
  raw.append(reinterpret_cast<const char*>(&value), sizeof(T));
  return true;
}

template <typename T>
void AppendText(T value, std::string& json) {
  if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite(value)) {
      json += std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
      return;
    }
  }
  std::array<char, 32> digits;
  const std::string_view text(
      digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  json += text;
  // Or a reader would take -0 for the integer 0.
  if (std::is_floating_point_v<T> &&
      text.find_first_of(".e") == std::string_view::npos)
    json += ".0";
}

}  // namespace

absl::StatusOr<std::string> ParseElements(DataType type, std::string_view bulk,
                                          Reserve reserve) {
  return WithType(type, [&]<typename T>(T) -> absl::StatusOr<std::string> {
    std::string raw;
    size_t reserved = 0;
    int64_t index = 0;
    RETURN_IF_ERROR(
        ForEachElement(bulk, [&](Json::Kind kind, std::string_view text) {
          if (!AppendElement<T>(kind, text, raw)) {
            return absl::InvalidArgumentError(absl::StrFormat(
                "element %d, %s%s, is no %s", index,
                kind == Json::Kind::kString ? "the string " : "", Quote(text),
                TypeName(type)));
          }
          ++index;
          return Account(raw, reserved, reserve);
        }));
    return raw;
  });
}

absl::StatusOr<std::string> FormatElements(DataType type, std::string_view raw,
                                           int64_t count, Reserve reserve) {
  return WithType(type, [&]<typename T>(T) -> absl::StatusOr<std::string> {
    std::vector<std::string_view> strings;
    if (type == DataType::kString) {
      RETURN_IF_ERROR(reserve(SaturatingMul(count, sizeof(std::string_view))));
      ASSIGN_OR_RETURN(strings, DecodeStrings(AsBytes(raw), count));
    }
    std::string json = "[";
    size_t reserved = 0;
    for (int64_t i = 0; i < count; ++i) {
      if (i > 0) json += ',';
      if constexpr (std::is_same_v<T, std::string_view>) {
        if (ToUtf8(strings[i]) != strings[i])
          return absl::InvalidArgumentError(
              "it holds bytes that are not UTF-8; ask for it as binary data");
        json += JsonString(strings[i]);
      } else if constexpr (std::is_same_v<T, bool>) {
        json += raw[i] != 0 ? "true" : "false";
      } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, double>) {
        AppendText(LoadUnaligned<T>(raw.data(), i), json);
      } else {
        AppendText(static_cast<float>(LoadUnaligned<T>(raw.data(), i)), json);
      }
      RETURN_IF_ERROR(Account(json, reserved, reserve));
    }
    return std::move(json) + "]";
  });
}

}  // namespace assay::http
