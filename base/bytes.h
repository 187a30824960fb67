#ifndef ASSAY_BASE_BYTES_H_
#define ASSAY_BASE_BYTES_H_

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

namespace assay {

using ByteSpan = std::span<const std::byte>;

inline ByteSpan AsBytes(std::string_view text) {
  return std::as_bytes(std::span(text));
}

inline std::string_view AsText(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Element `index` of an array that need not be aligned, as in a model's file.
template <typename T>
T LoadUnaligned(const void* array, size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(array) + index * sizeof(T),
              sizeof(T));
  return value;
}

}  // namespace assay

#endif  // ASSAY_BASE_BYTES_H_
