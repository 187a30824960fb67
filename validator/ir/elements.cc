#include "validator/ir/elements.h"

#include "absl/strings/str_format.h"
#include "base/half.h"
#include "validator/ir/minifloat.h"

namespace assay {
namespace {

int64_t LoadPacked(DataType type, const std::byte* data, int64_t index) {
  const int bits = BitWidth(type);
  const int64_t position = index * bits;
  int bytes = std::to_integer<int>(data[position / 8]);
  if (position % 8 + bits > 8)
    bytes |= std::to_integer<int>(data[position / 8 + 1]) << 8;
  const int value = (bytes >> (position % 8)) & ((1 << bits) - 1);
  return value > RangeOf(type).max ? value - (1 << bits) : value;
}

}  // namespace

int64_t LoadInteger(DataType type, const std::byte* data, int64_t index) {
  switch (type) {
    case DataType::kBool:
      return data[index] != std::byte{0} ? 1 : 0;
    case DataType::kInt2:
    case DataType::kUint2:
    case DataType::kInt4:
    case DataType::kUint4:
      return LoadPacked(type, data, index);
    case DataType::kInt8:
      return LoadUnaligned<int8_t>(data, index);
    case DataType::kUint8:
      return LoadUnaligned<uint8_t>(data, index);
    case DataType::kInt16:
      return LoadUnaligned<int16_t>(data, index);
    case DataType::kUint16:
      return LoadUnaligned<uint16_t>(data, index);
    case DataType::kInt32:
      return LoadUnaligned<int32_t>(data, index);
    case DataType::kUint32:
      return LoadUnaligned<uint32_t>(data, index);
    case DataType::kInt64:
    case DataType::kUint64:
      return LoadUnaligned<int64_t>(data, index);
    default:
      return 0;
  }
}

double LoadNumber(DataType type, const std::byte* data, int64_t index) {
  switch (type) {
    case DataType::kFloat16:
      return static_cast<float>(LoadUnaligned<Float16>(data, index));
    case DataType::kBfloat16:
      return static_cast<float>(LoadUnaligned<Bfloat16>(data, index));
    case DataType::kFloat32:
      return LoadUnaligned<float>(data, index);
    case DataType::kFloat64:
      return LoadUnaligned<double>(data, index);
    case DataType::kUint64:
      return static_cast<double>(LoadUnaligned<uint64_t>(data, index));
    default:
      if (kMinifloatTypes.contains(type)) {
        return DecodeMinifloat(type,
                               static_cast<int>(LoadPacked(type, data, index)));
      }
      return static_cast<double>(LoadInteger(type, data, index));
  }
}

absl::StatusOr<std::vector<std::string_view>> DecodeStrings(ByteSpan bytes,
                                                            int64_t count) {
  constexpr size_t kPrefix = sizeof(uint32_t);
  std::vector<std::string_view> strings;
  while (std::ssize(strings) < count) {
    if (bytes.size() < kPrefix ||
        LoadUnaligned<uint32_t>(bytes.data()) > bytes.size() - kPrefix) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "the data ends in string %d of %d", strings.size(), count));
    }
    const auto length = LoadUnaligned<uint32_t>(bytes.data());
    strings.push_back(AsText(bytes.subspan(kPrefix, length)));
    bytes = bytes.subspan(kPrefix + length);
  }
  if (!bytes.empty()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%d bytes follow the last of %d strings", bytes.size(), count));
  }
  return strings;
}

std::string EncodeStrings(std::span<const std::string_view> strings) {
  std::string encoded;
  for (const std::string_view text : strings) {
    const auto length = static_cast<uint32_t>(text.size());
    encoded.append(reinterpret_cast<const char*>(&length), sizeof(length))
        .append(text);
  }
  return encoded;
}

}  // namespace assay
