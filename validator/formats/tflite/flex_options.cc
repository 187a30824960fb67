#include "validator/formats/tflite/flex_options.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/status_macros.h"
#include "validator/report/fault.h"

namespace assay::tflite {
namespace {

// FlexBuffers' type codes.
enum FlexType {
  kNull = 0,
  kInt = 1,
  kUint = 2,
  kFloat = 3,
  kString = 5,
  kIndirectInt = 6,
  kIndirectFloat = 8,
  kMap = 9,
  kVector = 10,
  kIntVector = 11,
  kFloatVector = 13,
  // From here, vectors of int, uint and float for each length from 2 to 4.
  kFirstFixedVector = 16,
  kLastFixedVector = 24,
  kBool = 26,
};

constexpr uint64_t kMaxListLength = 64;

absl::Status Malformed() {
  return Fault(Rule::kTfliteOptions,
               "the custom options are not a well-formed FlexBuffers map");
}

absl::Status WrongKind(std::string_view key, const char* needed) {
  return Fault(Rule::kTfliteOptions, "option %s must be %s", key, needed);
}

}  // namespace

absl::StatusOr<FlexOptions> FlexOptions::Parse(ByteSpan bytes) {
  FlexOptions map(bytes);
  // The buffer ends with the root, its type and its width. A position that
  // wraps around below 0 fails like any other that is out of range.
  ASSIGN_OR_RETURN(const uint64_t width, map.ReadUnsigned(bytes.size() - 1, 1));
  ASSIGN_OR_RETURN(const Slot root,
                   map.Element(bytes.size() - 2 - width, width, 1, 0));
  if (root.type != kMap) return Malformed();

  // Before the values: the offset to the keys, their width, and the count.
  const uint64_t field = map.value_width_ = root.target_width;
  ASSIGN_OR_RETURN(map.values_, map.Follow(root));
  ASSIGN_OR_RETURN(map.keys_, map.Follow({map.values_ - 3 * field, field}));
  ASSIGN_OR_RETURN(map.key_width_,
                   map.ReadUnsigned(map.values_ - 2 * field, field));
  ASSIGN_OR_RETURN(map.count_, map.ReadUnsigned(map.values_ - field, field));
  if (map.count_ > bytes.size()) return Malformed();
  return map;
}

absl::StatusOr<int32_t> FlexOptions::Integer(
    std::string_view key, std::optional<int32_t> absent) const {
  ASSIGN_OR_RETURN(const Slot slot, Find(key, !absent));
  if (slot.type == kNull) return *absent;
  return Int32(key, slot);
}

absl::StatusOr<float> FlexOptions::Float(std::string_view key,
                                         std::optional<float> absent) const {
  ASSIGN_OR_RETURN(const Slot slot, Find(key, !absent));
  if (slot.type == kNull) return *absent;
  ASSIGN_OR_RETURN(const double value, Number(key, slot));
  return static_cast<float>(value);
}

absl::StatusOr<std::string_view> FlexOptions::String(
    std::string_view key, std::optional<std::string_view> absent) const {
  ASSIGN_OR_RETURN(const Slot slot, Find(key, !absent));
  if (slot.type == kNull) return *absent;
  if (slot.type != kString) return WrongKind(key, "a string");
  ASSIGN_OR_RETURN(const uint64_t start, Follow(slot));
  ASSIGN_OR_RETURN(const uint64_t length,
                   ReadUnsigned(start - slot.target_width, slot.target_width));
  ASSIGN_OR_RETURN(const ByteSpan text, Read(start, length));
  return AsText(text);
}

absl::StatusOr<std::vector<int64_t>> FlexOptions::Integers(
    std::string_view key) const {
  ASSIGN_OR_RETURN(const Slot slot, Find(key, /*required=*/true));
  const bool fixed =
      slot.type >= kFirstFixedVector && slot.type <= kLastFixedVector;
  if (!fixed && (slot.type < kVector || slot.type > kFloatVector))
    return WrongKind(key, "a list of integers");
  const uint64_t width = slot.target_width;
  ASSIGN_OR_RETURN(const uint64_t start, Follow(slot));
  uint64_t count = 2 + (slot.type - kFirstFixedVector) / 3;
  int type = kInt + (slot.type - kFirstFixedVector) % 3;
  if (!fixed) {
    ASSIGN_OR_RETURN(count, ReadUnsigned(start - width, width));
    type = kInt + slot.type - kIntVector;
  }
  if (count > kMaxListLength) return WrongKind(key, "a short list of integers");

  std::vector<int64_t> list(count);
  for (uint64_t i = 0; i < count; ++i) {
    Slot element = {start + i * width, width, type};
    if (slot.type == kVector) {
      ASSIGN_OR_RETURN(element, Element(start, width, count, i));
    }
    ASSIGN_OR_RETURN(list[i], Int32(key, element));
  }
  return list;
}

absl::StatusOr<ByteSpan> FlexOptions::Read(uint64_t position,
                                           uint64_t size) const {
  if (position > bytes_.size() || size > bytes_.size() - position)
    return Malformed();
  return bytes_.subspan(position, size);
}

absl::StatusOr<uint64_t> FlexOptions::ReadUnsigned(uint64_t position,
                                                   uint64_t width) const {
  uint64_t value = 0;
  if (!std::has_single_bit(width) || width > sizeof(value)) return Malformed();
  ASSIGN_OR_RETURN(const ByteSpan stored, Read(position, width));
  std::memcpy(&value, stored.data(), width);
  return value;
}

absl::StatusOr<uint64_t> FlexOptions::Follow(const Slot& slot) const {
  ASSIGN_OR_RETURN(const uint64_t offset,
                   ReadUnsigned(slot.position, slot.width));
  if (offset > slot.position) return Malformed();
  return slot.position - offset;
}

absl::StatusOr<FlexOptions::Slot> FlexOptions::Element(uint64_t start,
                                                       uint64_t width,
                                                       uint64_t count,
                                                       uint64_t index) const {
  ASSIGN_OR_RETURN(const uint64_t packed,
                   ReadUnsigned(start + count * width + index, 1));
  return Slot{start + index * width, width, static_cast<int>(packed >> 2),
              uint64_t{1} << (packed & 3)};
}

absl::StatusOr<FlexOptions::Slot> FlexOptions::Find(std::string_view key,
                                                    bool required) const {
  Slot slot;
  for (uint64_t low = 0, high = count_; low < high;) {
    const uint64_t middle = (low + high) / 2;
    ASSIGN_OR_RETURN(const uint64_t start,
                     Follow({keys_ + middle * key_width_, key_width_}));
    const std::string_view text = AsText(bytes_).substr(start, key.size() + 1);
    const int order = key.compare(text.substr(0, text.find('\0')));
    if (order == 0) {
      ASSIGN_OR_RETURN(slot, Element(values_, value_width_, count_, middle));
      break;
    }
    if (order < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  if (required && slot.type == kNull)
    return Fault(Rule::kTfliteOptions, "the custom options lack %s", key);
  return slot;
}

absl::StatusOr<double> FlexOptions::Number(std::string_view key,
                                           Slot slot) const {
  if (slot.type >= kIndirectInt && slot.type <= kIndirectFloat) {
    ASSIGN_OR_RETURN(const uint64_t position, Follow(slot));
    slot = {position, slot.target_width, kInt + slot.type - kIndirectInt};
  }
  ASSIGN_OR_RETURN(const uint64_t bits,
                   ReadUnsigned(slot.position, slot.width));
  if (slot.type == kUint || slot.type == kBool)
    return static_cast<double>(bits);
  if (slot.type == kInt) {
    const uint64_t unused = 64 - 8 * slot.width;
    return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
  }
  if (slot.type != kFloat || slot.width < sizeof(float))
    return WrongKind(key, "a number");
  if (slot.width == sizeof(double)) return std::bit_cast<double>(bits);
  return std::bit_cast<float>(static_cast<uint32_t>(bits));
}

absl::StatusOr<int32_t> FlexOptions::Int32(std::string_view key,
                                           const Slot& slot) const {
  ASSIGN_OR_RETURN(const double value, Number(key, slot));
  if (value >= INT32_MIN && value <= INT32_MAX)
    return static_cast<int32_t>(value);
  return Fault(Rule::kTfliteOptions, "option %s holds %g but must fit int32",
               key, value);
}

}  // namespace assay::tflite
