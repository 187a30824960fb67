#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_TEAMS_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_TEAMS_H_

// How the kernels of reduction.cl share out the lines of a tensor.

#include <vector>

#include "backends/opencl/kernels/parameters.h"
#include "backends/opencl/operators/operator.h"
#include "backends/reference/lines.h"

namespace assay::opencl {

// A line spans the axes that are `spanned`, and lines are numbered in the
// row-major order of the others, none of which is empty.
Teams TeamsOver(const Extents& dims, const std::vector<bool>& spanned,
                int group_size);
// Of a tensor that is not empty.
Teams TeamsAlong(const Extents& dims, reference::Lines lines, int group_size);
Groups GroupsOf(const Teams& teams, int group_size);

// For a float kernel that rewrites each line. It takes the node's first
// `inputs` inputs.
absl::StatusOr<Planner> CompileLines(
    const NodeView& node, const char* kernel, int inputs, Device& device,
    NormParameters (*describe)(const Operands&, int group_size));

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_TEAMS_H_
