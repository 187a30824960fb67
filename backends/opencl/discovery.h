#ifndef ASSAY_BACKENDS_OPENCL_DISCOVERY_H_
#define ASSAY_BACKENDS_OPENCL_DISCOVERY_H_

#include <cstdint>
#include <vector>

#include "backends/backend_kind.h"
#include "backends/opencl/api.h"

namespace assay::opencl {

struct Capabilities {
  // The bytes of the largest buffer.
  int64_t max_allocation = 0;
  // The work-items in each group of every launch: a power of two.
  int group_size = 1;
  // The most that a group may have: work-items, and bytes of local memory.
  int64_t largest_group = 1;
  int64_t local_memory = 0;
  bool half_arithmetic = false;
  // Float division can round as IEEE 754 says, and so as the reference does.
  bool exact_division = false;
};

struct DeviceDescription {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  DeviceInfo info;
  Capabilities capabilities;
};

// Every device, in the loader's order. One that cannot build and run our
// kernels has a problem, and keeps its place, so that no other changes its id.
std::vector<DeviceDescription> DiscoverDevices();

// FAILED_PRECONDITION if there is no such device, or it has a problem.
absl::StatusOr<DeviceDescription> FindDevice(int index);

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_DISCOVERY_H_
