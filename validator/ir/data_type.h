#ifndef ASSAY_VALIDATOR_IR_DATA_TYPE_H_
#define ASSAY_VALIDATOR_IR_DATA_TYPE_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace assay {

// How elements lie in memory, in constants and at run time alike:
// - Types under 8 bits are packed, the first element in the lowest bits.
// - A string is a std::string_view whose text outlives the request, so that
//   kernels which only move elements need not know about strings.
// - A resource is an int32 that names a variable or a table.
enum class DataType : uint8_t {
  kUnknown,
  kBool,
  kInt2,
  kInt4,
  kUint4,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFloat8E4M3,
  kFloat8E5M2,
  kFloat16,
  kBfloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
  kString,
  kResource,
  kVariant,
};

// As NumPy spells it, such as "float32".
const char* TypeName(DataType type);
std::optional<DataType> ParseTypeName(std::string_view name);

int BitWidth(DataType type);
// Bytes that `count` elements take. Saturates.
int64_t ByteSize(DataType type, int64_t count);

struct IntegerRange {
  int64_t min;
  int64_t max;
};
// Of an integer type. The upper end of uint64 is cut to that of int64.
IntegerRange RangeOf(DataType type);

class TypeSet {
 public:
  constexpr TypeSet() = default;
  constexpr TypeSet(std::initializer_list<DataType> types) {
    for (const DataType type : types) bits_ |= Bit(type);
  }
  static constexpr TypeSet All() { return TypeSet(~0U); }

  constexpr bool contains(DataType type) const {
    return (bits_ & Bit(type)) != 0;
  }
  constexpr TypeSet operator|(TypeSet other) const {
    return TypeSet(bits_ | other.bits_);
  }
  constexpr TypeSet operator-(TypeSet other) const {
    return TypeSet(bits_ & ~other.bits_);
  }

  // "int8, uint8 or float32".
  std::string ToString() const;

 private:
  explicit constexpr TypeSet(uint32_t bits) : bits_(bits) {}
  static constexpr uint32_t Bit(DataType type) {
    return 1U << static_cast<int>(type);
  }

  uint32_t bits_ = 0;
};

inline constexpr TypeSet kEightBitTypes = {DataType::kInt8, DataType::kUint8};
// The types of quantized activations.
inline constexpr TypeSet kQuantizedTypes =
    kEightBitTypes | TypeSet{DataType::kInt16};
inline constexpr TypeSet kIndexTypes = {DataType::kInt32, DataType::kInt64};
inline constexpr TypeSet kPackedTypes = {DataType::kInt2, DataType::kInt4,
                                         DataType::kUint4};
inline constexpr TypeSet kIntegerTypes =
    kPackedTypes | kQuantizedTypes | kIndexTypes |
    TypeSet{DataType::kUint16, DataType::kUint32, DataType::kUint64};
inline constexpr TypeSet kFloatTypes = {DataType::kFloat16, DataType::kBfloat16,
                                        DataType::kFloat32, DataType::kFloat64};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_DATA_TYPE_H_
