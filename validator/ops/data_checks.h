#ifndef ASSAY_VALIDATOR_OPS_DATA_CHECKS_H_
#define ASSAY_VALIDATOR_OPS_DATA_CHECKS_H_

// Checks on the elements of an operand, made at upload on constants and by
// kernels on a request's data. A failure is INVALID_ARGUMENT with no rule.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "validator/ir/node_view.h"

namespace assay {

// A larger constant is left to the kernel, since any number of operators may
// share it and validation must stay linear in the size of the file.
inline constexpr int64_t kMaxElementsCheckedAtUpload = 4096;

// Of a kBinary node: no divisor is 0 where the result has no infinity, and no
// integer exponent is negative unless the node allows it.
absl::Status CheckRightOperand(const NodeView& node, const std::byte* data,
                               int64_t count);

// The number of segments that the int32 ids of a kSegmentReduce node fill.
// `stated` is the node's third operand, if it has one.
absl::StatusOr<int64_t> CountSegments(const NodeView& node,
                                      const std::byte* ids, int64_t count,
                                      std::optional<int64_t> stated);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_DATA_CHECKS_H_
