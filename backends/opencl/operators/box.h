#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_BOX_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_BOX_H_

#include "backends/opencl/kernels/parameters.h"
#include "backends/opencl/operators/operator.h"
#include "validator/ir/region.h"

namespace assay::opencl {

// A box over `tensor` has at most kMaxAxes axes.
absl::Status SupportsBox(const Tensor& tensor);

// With the region's own axes.
Walk UnmergedWalk(const Region& region);
// With as few axes as it can, since each costs a kernel a division.
Walk WalkOf(const Region& region);
// From each of `count` elements to its channel, which changes after every
// `inner` of them.
Walk ChannelWalk(int64_t count, int64_t channels, int64_t inner);
// `count` elements in rows of `length`, which is not 0.
Box Rows(int64_t count, int64_t length);
// One for each vector of each row.
Items VectorsOf(const Box& box);

// A box, and how it lies in two tensors.
struct BoxLayout {
  // The regions have equal extents. The box has as few axes as they allow.
  static BoxLayout Of(Region a, Region b);

  Box box;
  Strides a;
  Strides b;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_BOX_H_
