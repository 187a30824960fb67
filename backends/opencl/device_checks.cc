#include "backends/opencl/device_checks.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/report/fault.h"

namespace assay::opencl {
namespace {

// Sound drivers give a clock rate of 0 where the system does not tell them.
absl::Status CheckPerformance(const DeviceInfo& device) {
  const DeviceCapabilities& capabilities = device.capabilities;
  const std::pair<const char*, int64_t> figures[] = {
      {"compute units", device.compute_units},
      {"bytes of memory", device.memory_bytes},
      {"bytes in its largest allocation", capabilities.max_allocation_bytes},
      {"bytes of local memory", capabilities.local_memory_bytes},
      {"work-items in its largest group", capabilities.max_group_size}};
  for (const auto& [what, figure] : figures) {
    if (figure > 0) continue;
    return Fault(Rule::kDevicePerformance,
                 "it states %d %s, but must have at least 1", figure, what);
  }
  if (capabilities.max_allocation_bytes <= device.memory_bytes)
    return absl::OkStatus();
  return Fault(Rule::kDevicePerformance,
               "it states a largest allocation of %d bytes, but has only %d",
               capabilities.max_allocation_bytes, device.memory_bytes);
}

bool IsIdentifier(const std::string& name) {
  return !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || c == '_';
  });
}

}  // namespace

absl::Status CheckAnswers(const DeviceInfo& device) {
  RETURN_IF_ERROR(CheckPerformance(device));
  for (const std::string& name : device.capabilities.extensions) {
    if (IsIdentifier(name)) continue;
    return Fault(Rule::kDeviceExtension,
                 "it names the extension %s, which is no identifier",
                 Quote(name));
  }
  return absl::OkStatus();
}

}  // namespace assay::opencl
