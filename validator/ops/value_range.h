#ifndef ASSAY_VALIDATOR_OPS_VALUE_RANGE_H_
#define ASSAY_VALIDATOR_OPS_VALUE_RANGE_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "validator/ops/op_context.h"

namespace assay {

// What each element of an integer operand must be: from 0 to `most`, or
// `exempt`.
struct ValueRange {
  // What an element is, such as "label".
  const char* noun;
  Dim most;
  std::optional<int64_t> exempt;
};

// For a kernel. A failure is INVALID_ARGUMENT with no rule.
absl::Status CheckValues(const NodeView& node, int input, const std::byte* data,
                         int64_t count, const ValueRange& range);

// The same under the node's rule, if the operand is there and is a constant
// that is small enough to check at upload.
absl::Status CheckConstantValues(const OpContext& op, int input,
                                 const ValueRange& range);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_VALUE_RANGE_H_
