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
// - A variant is a value that is no tensor, such as a sequence. No kernel takes
//   one.
enum class DataType : uint8_t {
  kUnknown,
  kBool,
  kInt2,
  kUint2,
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
  kFloat4E2M1,
  kFloat6E2M3,
  kFloat6E3M2,
  kFloat8E4M3,
  kFloat8E4M3Fnuz,
  kFloat8E5M2,
  kFloat8E5M2Fnuz,
  kFloat8E8M0,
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
  static constexpr TypeSet All() { return TypeSet(~uint64_t{0}); }

  constexpr bool contains(DataType type) const {
    return (bits_ & Bit(type)) != 0;
  }
  constexpr TypeSet operator|(TypeSet other) const {
    return TypeSet(bits_ | other.bits_);
  }
  constexpr TypeSet operator-(TypeSet other) const {
    return TypeSet(bits_ & ~other.bits_);
  }

  // Null unless there is exactly one.
  std::optional<DataType> Only() const;

  // "int8, uint8 or float32".
  std::string ToString() const;

 private:
  explicit constexpr TypeSet(uint64_t bits) : bits_(bits) {}
  static constexpr uint64_t Bit(DataType type) {
    return uint64_t{1} << static_cast<int>(type);
  }

  uint64_t bits_ = 0;
};

inline constexpr TypeSet kEightBitTypes = {DataType::kInt8, DataType::kUint8};
// The types of quantized activations.
inline constexpr TypeSet kQuantizedTypes =
    kEightBitTypes | TypeSet{DataType::kInt16};
inline constexpr TypeSet kIndexTypes = {DataType::kInt32, DataType::kInt64};
inline constexpr TypeSet kPackedTypes = {DataType::kInt2, DataType::kUint2,
                                         DataType::kInt4, DataType::kUint4};
inline constexpr TypeSet kIntegerTypes =
    kPackedTypes | kQuantizedTypes | kIndexTypes |
    TypeSet{DataType::kUint16, DataType::kUint32, DataType::kUint64};
inline constexpr TypeSet kHalfTypes = {DataType::kFloat16, DataType::kBfloat16};
// The floats that are computed with.
inline constexpr TypeSet kFloatTypes =
    kHalfTypes | TypeSet{DataType::kFloat32, DataType::kFloat64};
// The floats that are only stored and converted.
inline constexpr TypeSet kMinifloatTypes = {
    DataType::kFloat4E2M1,     DataType::kFloat6E2M3,     DataType::kFloat6E3M2,
    DataType::kFloat8E4M3,     DataType::kFloat8E4M3Fnuz, DataType::kFloat8E5M2,
    DataType::kFloat8E5M2Fnuz, DataType::kFloat8E8M0};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_DATA_TYPE_H_
