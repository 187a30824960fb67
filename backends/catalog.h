#ifndef ASSAY_BACKENDS_CATALOG_H_
#define ASSAY_BACKENDS_CATALOG_H_

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/backend.h"
#include "validator/validate.h"

namespace assay {

// The CPU, then each OpenCL device. Loads the OpenCL drivers.
std::vector<DeviceInfo> ListDevices();

// The backend that a request's `backend` stands for, given `devices`. Takes
// "reference", "cpu", "opencl", and "auto" or "", which never picks an OpenCL
// device that is really the CPU. Loads no driver.
absl::StatusOr<BackendKind> ChooseBackend(std::string_view backend,
                                          std::span<const DeviceInfo> devices);

// The devices that serve `backend` and have no problem, best first.
std::vector<DeviceInfo> DevicesFor(BackendKind backend,
                                   std::span<const DeviceInfo> devices);

// `backend` on its `device_index`-th device, then the backends that it falls
// back on.
absl::StatusOr<BackendChain> OpenBackends(BackendKind backend,
                                          int device_index = 0);

// ChooseBackend() and OpenBackends() for a caller that runs in its own process.
// Loads the OpenCL drivers only if it has to.
absl::StatusOr<BackendChain> OpenBackends(std::string_view backend);

// Validate(), with a verdict for each backend added to the report.
Validation Assess(const ModelFiles& files, const ValidateOptions& options);

// The same in two steps, of which the second opens no file.
using AllBackends = std::array<absl::StatusOr<BackendChain>, kBackendKindCount>;
AllBackends OpenAllBackends(bool loads_drivers);
Validation Assess(const ModelFiles& files, const ValidateOptions& options,
                  const AllBackends& backends);

}  // namespace assay

#endif  // ASSAY_BACKENDS_CATALOG_H_
