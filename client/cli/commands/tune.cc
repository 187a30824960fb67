#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "backends/opencl/tuning.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"

namespace assay::cli {
namespace {

absl::Status TuneDevice(const opencl::DeviceDescription& device) {
  Print(absl::StrCat(device.info.id, ": ", Escape(device.info.name), "\n"));
  // Fails before the long part if nothing can be stored.
  RETURN_IF_ERROR(StoreTiling(device, LoadTiling(device)).status());
  ASSIGN_OR_RETURN(const opencl::Tuning tuning, opencl::Tune(device));
  TextRows rows = {{"SETTING", "VALUE", "GFLOP/S", "NOTE"}};
  for (const auto& [setting, value, gflops, chosen] : tuning.attempts) {
    rows.push_back(
        {setting, value, gflops.ok() ? absl::StrFormat("%.1f", *gflops) : "-",
         chosen ? "chosen" : std::string(gflops.status().message())});
  }
  PrintTable(rows);
  ASSIGN_OR_RETURN(const std::string path, StoreTiling(device, tuning.best));
  Print(absl::StrCat("stored in ", Escape(path), "\n"));
  return absl::OkStatus();
}

}  // namespace

Outcome TuneCommand(const std::string& device_id) {
  bool found = false;
  for (const opencl::DeviceDescription& device : opencl::DiscoverDevices()) {
    if (!device.info.problem.empty()) continue;
    if (!device_id.empty() && device.info.id != device_id) continue;
    found = true;
    if (const absl::Status tuned = TuneDevice(device); !tuned.ok()) {
      return AsFailure(tuned);
    }
  }
  if (found) return ExitStatus::kSuccess;
  return Failure(device_id.empty()
                     ? "no OpenCL device was found"
                     : absl::StrCat("there is no OpenCL device ",
                                    Quote(device_id), "; see `assay devices`"));
}

}  // namespace assay::cli
