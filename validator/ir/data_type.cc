#include "validator/ir/data_type.h"

#include <array>
#include <bit>
#include <vector>

#include "base/saturating.h"

namespace assay {
namespace {

struct TypeInfo {
  const char* name;
  int bits;
};

// In the order of DataType.
constexpr auto kTypes = std::to_array<TypeInfo>({
    {"unknown", 8},
    {"bool", 8},
    {"int2", 2},
    {"uint2", 2},
    {"int4", 4},
    {"uint4", 4},
    {"int8", 8},
    {"uint8", 8},
    {"int16", 16},
    {"uint16", 16},
    {"int32", 32},
    {"uint32", 32},
    {"int64", 64},
    {"uint64", 64},
    {"float4_e2m1fn", 4},
    {"float6_e2m3fn", 6},
    {"float6_e3m2fn", 6},
    {"float8_e4m3fn", 8},
    {"float8_e4m3fnuz", 8},
    {"float8_e5m2", 8},
    {"float8_e5m2fnuz", 8},
    {"float8_e8m0fnu", 8},
    {"float16", 16},
    {"bfloat16", 16},
    {"float32", 32},
    {"float64", 64},
    {"complex64", 64},
    {"complex128", 128},
    {"string", 8 * sizeof(std::string_view)},
    {"resource", 32},
    {"variant", 8},
});
static_assert(kTypes.size() == static_cast<size_t>(DataType::kVariant) + 1);

}  // namespace

const char* TypeName(DataType type) {
  return kTypes[static_cast<size_t>(type)].name;
}

std::optional<DataType> ParseTypeName(std::string_view name) {
  for (size_t i = 1; i < kTypes.size(); ++i) {
    if (name == kTypes[i].name) return static_cast<DataType>(i);
  }
  return std::nullopt;
}

int BitWidth(DataType type) { return kTypes[static_cast<size_t>(type)].bits; }

int64_t ByteSize(DataType type, int64_t count) {
  const int bits = BitWidth(type);
  if (bits >= 8) return SaturatingMul(count, bits / 8);
  return count / 8 * bits + (count % 8 * bits + 7) / 8;
}

IntegerRange RangeOf(DataType type) {
  constexpr TypeSet kSigned = {DataType::kInt2,  DataType::kInt4,
                               DataType::kInt8,  DataType::kInt16,
                               DataType::kInt32, DataType::kInt64};
  const bool is_signed = kSigned.contains(type);
  const int value_bits = BitWidth(type) - (is_signed ? 1 : 0);
  const int64_t max =
      value_bits >= 63 ? kSaturated : (int64_t{1} << value_bits) - 1;
  return {is_signed ? -max - 1 : 0, max};
}

std::optional<DataType> TypeSet::Only() const {
  if (!std::has_single_bit(bits_)) return std::nullopt;
  return static_cast<DataType>(std::countr_zero(bits_));
}

std::string TypeSet::ToString() const {
  std::vector<const char*> names;
  for (size_t i = 1; i < kTypes.size(); ++i) {
    if (contains(static_cast<DataType>(i))) names.push_back(kTypes[i].name);
  }
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += i + 1 == names.size() ? " or " : ", ";
    text += names[i];
  }
  return text;
}

}  // namespace assay
