#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"

namespace assay::cli {

Outcome DevicesCommand(const CommonFlags& common) {
  ASSIGN_OR_RETURN(const std::vector<v1::Device> devices,
                   MakeEngine(common)->ListDevices());
  if (common.format == Format::kJson) {
    for (const v1::Device& device : devices) PrintJson(device);
    return ExitStatus::kSuccess;
  }
  TextRows rows = {{"ID", "KIND", "UNITS", "MEMORY", "NAME", "DETAILS"}};
  for (const v1::Device& device : devices) {
    rows.push_back({device.id(), device.kind(),
                    absl::StrCat(device.compute_units()),
                    HumanBytes(device.memory_bytes()), Escape(device.name()),
                    Escape(device.details())});
  }
  PrintTable(rows);
  return ExitStatus::kSuccess;
}

}  // namespace assay::cli
