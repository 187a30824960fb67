#ifndef ASSAY_BACKENDS_OPENCL_PROBE_H_
#define ASSAY_BACKENDS_OPENCL_PROBE_H_

#include "absl/status/status.h"
#include "backends/opencl/discovery.h"

namespace assay::opencl {

// Has the device do all that a run needs of it, in a new context and on a few
// numbers: build, allocate, upload, launch and download. Checks the result.
absl::Status Probe(const DeviceDescription& device);

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_PROBE_H_
