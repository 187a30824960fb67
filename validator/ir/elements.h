#ifndef ASSAY_VALIDATOR_IR_ELEMENTS_H_
#define ASSAY_VALIDATOR_IR_ELEMENTS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "validator/ir/data_type.h"

namespace assay {

// Element `index` of data that need not be aligned.
// `type` is bool or one of kIntegerTypes, the packed ones included.
int64_t LoadInteger(DataType type, const std::byte* data, int64_t index);
// `type` may also be one of kFloatTypes or kMinifloatTypes.
double LoadNumber(DataType type, const std::byte* data, int64_t index);

// Outside the runtime, each string is a 4-byte little-endian length, then its
// bytes. Fails unless `bytes` holds exactly `count` of them.
absl::StatusOr<std::vector<std::string_view>> DecodeStrings(ByteSpan bytes,
                                                            int64_t count);
std::string EncodeStrings(std::span<const std::string_view> strings);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ELEMENTS_H_
