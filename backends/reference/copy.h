#ifndef ASSAY_BACKENDS_REFERENCE_COPY_H_
#define ASSAY_BACKENDS_REFERENCE_COPY_H_

// Moves elements of any type, the packed ones and strings included. Source and
// target have one type, and the elements read are not among those written.

#include <cstdint>
#include <span>
#include <vector>

#include "backends/tensor_view.h"
#include "validator/ir/region.h"

namespace assay::reference {

// `count` neighbouring elements.
void CopyRun(const TensorView& from, int64_t from_index, const TensorView& to,
             int64_t to_index, int64_t count);

// The regions have equal extents.
void CopyRegion(const TensorView& from, Region source, const TensorView& to,
                Region target);
// Fills all of `to` with a region that has as many elements.
void Extract(const TensorView& from, const Region& source,
             const TensorView& to);
// Writes all of `from` into a region that has as many elements.
void Insert(const TensorView& from, const TensorView& to, const Region& target);

// A tensor as [outer, extent, inner], around one of its axes.
struct AxisBlocks {
  // `axis` may be negative.
  AxisBlocks(std::span<const int64_t> dims, int64_t axis);

  // Of the `inner` elements that one row has at `index`.
  int64_t Offset(int64_t row, int64_t index) const {
    return (row * extent + index) * inner;
  }

  int64_t outer;
  int64_t extent;
  int64_t inner;
};

// Fills `to` with the slices of `from` that are at `indices` of that axis.
void CopySlices(const TensorView& from, const AxisBlocks& blocks,
                std::span<const int64_t> indices, const TensorView& to);

// With the first element of `scalar`.
void FillWith(const TensorView& scalar, const TensorView& to);
// With the stored value that stands for 0.
void FillWithZeroPoint(const TensorView& to);

// All elements of an integer tensor.
std::vector<int64_t> LoadIntegers(const TensorView& from);
Dims LoadDims(const TensorView& from);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_COPY_H_
