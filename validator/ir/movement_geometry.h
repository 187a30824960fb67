#ifndef ASSAY_VALIDATOR_IR_MOVEMENT_GEOMETRY_H_
#define ASSAY_VALIDATOR_IR_MOVEMENT_GEOMETRY_H_

// Where movement operators take their elements from, for their checks and their
// kernels alike. Lists of axes are valid and distinct, and may count from the
// back.

#include <cstdint>
#include <span>
#include <vector>

#include "validator/ir/region.h"
#include "validator/ir/shape.h"
#include "validator/ir/strided_slice.h"

namespace assay {

constexpr int AxisFromFront(int64_t axis, int64_t rank) {
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

// 0, 1, ..., count - 1.
std::vector<int64_t> FirstAxes(int64_t count);
// rank - 1, ..., 1, 0.
std::vector<int64_t> ReversedAxes(int rank);

// The output's elements, as a region of the input. `output` is not empty.
Region TiledRegion(const Extents& input, const Extents& output);
Region BroadcastRegion(Extents input, const Extents& output);

// The amounts before and after each of `rank` axes in turn, from those that are
// listed by side.
Dims PairAmounts(int rank, std::span<const int64_t> axes,
                 std::span<const Dim> by_side);
// What is left of an axis once negative amounts have cropped it.
AxisSlice Uncropped(int64_t extent, int64_t before, int64_t after);

// Of kAxisSlice. The four vectors have one length, and no step is 0. Positions
// count from the back if negative, and are clamped.
ResolvedSlice ResolveAxisSlice(const Dims& input, std::span<const int64_t> axes,
                               std::span<const Dim> starts,
                               std::span<const Dim> ends,
                               std::span<const Dim> steps);

// Of an extent that is not unknown: 3 of 3*batch.
int64_t CoefficientOf(Dim dim);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_MOVEMENT_GEOMETRY_H_
