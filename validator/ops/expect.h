#ifndef ASSAY_VALIDATOR_OPS_EXPECT_H_
#define ASSAY_VALIDATOR_OPS_EXPECT_H_

#include <optional>

#include "absl/status/status.h"
#include "validator/ops/op_context.h"

namespace assay {

// For operators whose many operands each have one right type and shape. All
// pass an absent operand, and fail under the node's own rule unless given
// another.

absl::Status ExpectType(const OpContext& op, int input, TypeSet allowed,
                        std::optional<Rule> rule = {});

// `meaning` names the axes, as in "[cells,features]".
absl::Status ExpectShape(const OpContext& op, int input, const Shape& needed,
                         const char* meaning, std::optional<Rule> rule = {});

// Each extent can be 1 or that of `target`, counted from the last.
bool MayBroadcastTo(const Dims& dims, const Dims& target);

// The operand broadcasts to `target` without making it larger.
absl::Status ExpectBroadcastsTo(const OpContext& op, int input,
                                const Dims& target, const char* meaning);

// Does not postpone: an unknown rank passes.
absl::Status ExpectLeastRank(const OpContext& op, int input, int least);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_EXPECT_H_
