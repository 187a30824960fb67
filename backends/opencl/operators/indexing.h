#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_INDEXING_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_INDEXING_H_

#include <cstdint>

#include "backends/opencl/kernels/parameters.h"
#include "validator/ir/shape.h"

namespace assay::opencl {

// For a gather of `picks` int32 indices along one axis of data with `dims`.
GatherParameters GatherAlong(const Extents& dims, int axis, int64_t picks);

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_INDEXING_H_
