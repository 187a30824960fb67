#ifndef ASSAY_BACKENDS_OPENCL_PROGRAM_BUILDER_H_
#define ASSAY_BACKENDS_OPENCL_PROGRAM_BUILDER_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "backends/opencl/api.h"
#include "backends/opencl/discovery.h"

namespace assay::opencl {

// Compiles `sources` after those that start every program, unless the
// DiskCache has the result.
absl::StatusOr<Owned<cl_program>> BuildProgram(
    cl_context context, const DeviceDescription& device,
    std::span<const char* const> sources, const std::string& defines);

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_PROGRAM_BUILDER_H_
