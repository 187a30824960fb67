#include "backends/catalog.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "backends/cpu/cpu_backend.h"
#include "backends/opencl/opencl_backend.h"
#include "backends/reference/reference_backend.h"
#include "backends/runtime/partition.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay {
namespace {

constexpr BackendKind kAllBackends[] = {
    BackendKind::kReference, BackendKind::kCpu, BackendKind::kOpenCl};

bool IsAuto(std::string_view backend) {
  return backend.empty() || backend == "auto";
}

void AddVerdict(const Partition& partition, v1::BackendVerdict& verdict) {
  verdict.set_runnable(partition.obstacles.empty());
  for (const std::string& obstacle : partition.obstacles)
    verdict.add_reasons(obstacle);
  if (!verdict.runnable()) return;
  for (const Fallback& fallback : partition.fallbacks) {
    v1::Fallback& out = *verdict.add_fallbacks();
    out.set_operator_type(fallback.operator_type);
    out.set_count(fallback.count);
    out.set_reason(fallback.reason);
    out.set_backend(BackendName(fallback.backend));
  }
}

}  // namespace

std::vector<DeviceInfo> ListDevices() {
  std::vector<DeviceInfo> devices = ListOpenClDevices();
  devices.insert(devices.begin(), DescribeCpu());
  return devices;
}

absl::StatusOr<BackendKind> ChooseBackend(std::string_view backend,
                                          std::span<const DeviceInfo> devices) {
  const std::vector<DeviceInfo> opencl =
      DevicesFor(BackendKind::kOpenCl, devices);
  if (IsAuto(backend))
    return opencl.empty() || opencl[0].kind == "cpu" ? BackendKind::kCpu
                                                     : BackendKind::kOpenCl;
  const auto* found = std::ranges::find(kAllBackends, backend, BackendName);
  if (found == std::end(kAllBackends)) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no backend ", Quote(backend),
                     "; use auto, cpu, opencl or reference"));
  }
  if (*found != BackendKind::kOpenCl || !opencl.empty()) return *found;
  const auto rejected =
      std::ranges::find(devices, BackendKind::kOpenCl, &DeviceInfo::backend);
  if (rejected == devices.end())
    return absl::FailedPreconditionError("no OpenCL device was found");
  return absl::FailedPreconditionError(absl::StrCat(
      "no OpenCL device can be used; ", rejected->id, ": ", rejected->problem));
}

std::vector<DeviceInfo> DevicesFor(BackendKind backend,
                                   std::span<const DeviceInfo> devices) {
  const BackendKind owner =
      backend == BackendKind::kReference ? BackendKind::kCpu : backend;
  std::vector<DeviceInfo> found;
  std::ranges::copy_if(
      devices, std::back_inserter(found), [&](const DeviceInfo& device) {
        return device.backend == owner && device.problem.empty();
      });
  std::ranges::sort(found, {}, [](const DeviceInfo& device) {
    return std::pair(device.kind == "cpu", device.index);
  });
  return found;
}

absl::StatusOr<BackendChain> OpenBackends(BackendKind backend,
                                          int device_index) {
  BackendChain chain;
  if (backend == BackendKind::kOpenCl) {
    ASSIGN_OR_RETURN(chain.emplace_back(), MakeOpenClBackend(device_index));
  }
  if (backend != BackendKind::kReference) chain.push_back(MakeCpuBackend());
  chain.push_back(MakeReferenceBackend());
  return chain;
}

absl::StatusOr<BackendChain> OpenBackends(std::string_view backend) {
  const bool may_be_opencl =
      IsAuto(backend) || backend == BackendName(BackendKind::kOpenCl);
  const std::vector<DeviceInfo> devices =
      may_be_opencl ? ListOpenClDevices() : std::vector<DeviceInfo>();
  ASSIGN_OR_RETURN(const BackendKind kind, ChooseBackend(backend, devices));
  return OpenBackends(kind, kind == BackendKind::kOpenCl
                                ? DevicesFor(kind, devices)[0].index
                                : 0);
}

namespace {

Validation AssessWith(
    const ModelFiles& files, const ValidateOptions& options,
    absl::FunctionRef<absl::StatusOr<BackendChain>(BackendKind)> open) {
  Validation validation = Validate(files, options);
  // Reading the graph maps in the weights around it, and drivers are large too.
  for (const ModelFile& file : files) file.contents.ReleasePages();
  for (const BackendKind kind : kAllBackends) {
    v1::BackendVerdict& verdict = *validation.report.add_backends();
    verdict.set_name(BackendName(kind));
    const absl::StatusOr<BackendChain> chain =
        validation.model ? open(kind)
                         : absl::InvalidArgumentError("the model is invalid");
    if (!chain.ok()) {
      AddVerdict({.obstacles = {std::string(chain.status().message())}},
                 verdict);
      continue;
    }
    const ValidatedModel& model = *validation.model;
    AddVerdict(
        chain->size() == 1
            ? PartitionModel(model, *chain, options.limits)
            : TransformAndPartition(model, *chain, options.limits).partition,
        verdict);
  }
  return validation;
}

absl::StatusOr<BackendChain> OpenBest(BackendKind kind) {
  return OpenBackends(BackendName(kind));
}

}  // namespace

Validation Assess(const ModelFiles& files, const ValidateOptions& options) {
  return AssessWith(files, options, OpenBest);
}

AllBackends OpenAllBackends(bool loads_drivers) {
  AllBackends backends;
  std::ranges::transform(
      kAllBackends, backends.begin(),
      [&](BackendKind kind) -> absl::StatusOr<BackendChain> {
        if (!loads_drivers)
          RETURN_IF_ERROR(ChooseBackend(BackendName(kind), {}).status());
        return OpenBest(kind);
      });
  return backends;
}

Validation Assess(const ModelFiles& files, const ValidateOptions& options,
                  const AllBackends& backends) {
  return AssessWith(files, options, [&](BackendKind kind) {
    return backends[static_cast<size_t>(kind)];
  });
}

}  // namespace assay
