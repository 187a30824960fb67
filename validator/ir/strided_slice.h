#ifndef ASSAY_VALIDATOR_IR_STRIDED_SLICE_H_
#define ASSAY_VALIDATOR_IR_STRIDED_SLICE_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/region.h"
#include "validator/ir/shape.h"

namespace assay {

// What a strided slice takes from one axis of its input: `count` indices, from
// `begin` on, `step` apart.
struct AxisSlice {
  Dim begin;
  Dim count;
  Dim step;
};

struct ResolvedSlice {
  // One for each axis of the input.
  std::vector<AxisSlice> axes;
  Dims output;

  // Requires that all is constant.
  Region RegionOf(const Extents& input) const;
};

// Applies masks, negative positions and clamping. The three vectors have one
// length. Fails with a clause about the entry that is at fault.
absl::StatusOr<ResolvedSlice> ResolveStridedSlice(
    const StridedSliceAttributes& attrs, std::span<const Dim> input,
    std::span<const Dim> begins, std::span<const Dim> ends,
    std::span<const Dim> strides);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_STRIDED_SLICE_H_
