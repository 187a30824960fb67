#ifndef ASSAY_BACKENDS_REFERENCE_DISPATCH_H_
#define ASSAY_BACKENDS_REFERENCE_DISPATCH_H_

#include <cstdint>

#include "absl/status/status.h"
#include "base/half.h"
#include "validator/ir/data_type.h"

namespace assay::reference {

template <typename T>
inline constexpr DataType kTypeOf = DataType::kUnknown;
template <>
inline constexpr DataType kTypeOf<bool> = DataType::kBool;
template <>
inline constexpr DataType kTypeOf<int8_t> = DataType::kInt8;
template <>
inline constexpr DataType kTypeOf<uint8_t> = DataType::kUint8;
template <>
inline constexpr DataType kTypeOf<int16_t> = DataType::kInt16;
template <>
inline constexpr DataType kTypeOf<uint16_t> = DataType::kUint16;
template <>
inline constexpr DataType kTypeOf<int32_t> = DataType::kInt32;
template <>
inline constexpr DataType kTypeOf<uint32_t> = DataType::kUint32;
template <>
inline constexpr DataType kTypeOf<int64_t> = DataType::kInt64;
template <>
inline constexpr DataType kTypeOf<uint64_t> = DataType::kUint64;
template <>
inline constexpr DataType kTypeOf<Float16> = DataType::kFloat16;
template <>
inline constexpr DataType kTypeOf<Bfloat16> = DataType::kBfloat16;
template <>
inline constexpr DataType kTypeOf<float> = DataType::kFloat32;
template <>
inline constexpr DataType kTypeOf<double> = DataType::kFloat64;

// Returns `body.operator()<T>()` for the one of `Types` that `type` names:
//   return Dispatch<int8_t, uint8_t>(type, [&]<typename T>() { ...; return
//   absl::OkStatus(); });
template <typename... Types, typename Body>
absl::Status Dispatch(DataType type, const Body& body) {
  absl::Status status;
  const bool found = ((type == kTypeOf<Types> &&
                       (status = body.template operator()<Types>(), true)) ||
                      ...);
  return found ? status
               : absl::InternalError("a kernel was given a type that it lacks");
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_DISPATCH_H_
