#ifndef ASSAY_VALIDATOR_IR_NUMERALS_H_
#define ASSAY_VALIDATOR_IR_NUMERALS_H_

// Numbers as the elements of a string tensor.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "validator/ir/data_type.h"

namespace assay {

// The number that `text` starts with, after any spaces: an int64_t if `target`
// is bool or an integer type, and otherwise a double. Null if there is none, or
// if an integer needs more than 64 bits.
std::optional<std::variant<int64_t, double>> ParseNumeral(std::string_view text,
                                                          DataType target);

// Reals get 8 digits, or are "INF", "-INF" or "NaN".
std::string FormatNumeral(DataType type, const std::byte* data, int64_t index);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_NUMERALS_H_
