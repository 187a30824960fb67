#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_BOX_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_BOX_H_

#include "backends/opencl/kernels/parameters.h"
#include "backends/opencl/operators/operator.h"
#include "validator/ir/region.h"

namespace assay::opencl {

// A box over `tensor` has at most kMaxAxes axes.
absl::Status SupportsBox(const Tensor& tensor);

// A box, and how it lies in one or two tensors.
struct BoxLayout {
  // The regions have equal extents and no negative stride. The box has as few
  // axes as they allow, since each costs a kernel a division.
  static BoxLayout Of(Region a, Region b);
  static BoxLayout Of(const Region& region) { return Of(region, region); }
  // For a part of a tensor that is read or written in vectors. Where its rows
  // would skip elements, they are one element long instead.
  static BoxLayout OfVectors(Region region);

  // One for each vector of each row.
  Items items() const;

  Box box;
  Strides a;
  Strides b;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_BOX_H_
