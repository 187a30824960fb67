#ifndef ASSAY_VALIDATOR_BATCHING_ROW_FLOW_H_
#define ASSAY_VALIDATOR_BATCHING_ROW_FLOW_H_

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "validator/ops/op_context.h"

namespace assay {

// In the shapes of the proof, the first extent of every input. All other
// symbols, and unknown extents and elements, do not depend on it.
inline constexpr uint16_t kRowCountSymbol = 0;

// How a tensor depends on the rows of a request.
struct RowRole {
  enum Kind : uint8_t {
    // On neither their contents nor their number.
    kShared,
    // Small integers, all tracked, of which some are multiples of the number.
    kSizes,
    // `axis` runs over [outer, rows, inner]. What lies at one row depends on
    // that row of the inputs alone, and in the same way for each.
    kRows,
  };
  Kind kind = kShared;
  int axis = 0;
  Dim outer = 1;
};

// The role of an output of `op`, which has been inferred, given one for each
// input. A failure is a clause that says why it has none of the three.
absl::StatusOr<RowRole> RoleOfOutput(OpContext& op,
                                     std::span<const RowRole> inputs,
                                     int output);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_BATCHING_ROW_FLOW_H_
