#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "validator/report/render_layout.h"

namespace assay::cli {
namespace {

std::string CapabilitiesText(const v1::Device& device) {
  const v1::DeviceCapabilities& can = device.capabilities();
  TextRows rows;
  if (!device.problem().empty())
    rows.push_back({"not used", Escape(device.problem())});
  rows.push_back({"version", Escape(can.version())});
  if (can.clock_mhz() > 0)
    rows.push_back({"clock", absl::StrCat(can.clock_mhz(), " MHz")});
  if (device.used_memory_bytes() > 0)
    rows.push_back({"memory in use", HumanBytes(device.used_memory_bytes())});
  rows.push_back({"largest buffer", HumanBytes(can.max_allocation_bytes())});
  rows.push_back({"local memory", HumanBytes(can.local_memory_bytes())});
  rows.push_back({"largest group", absl::StrCat(can.max_group_size())});
  std::string text = absl::StrCat("\n", device.id(), "\n");
  for (const std::string& line : AlignColumns(rows))
    absl::StrAppend(&text, "  ", line, "\n");
  if (can.extensions().empty()) return text;
  return absl::StrCat(
      text, "  extensions\n",
      Wrap(Escape(absl::StrJoin(can.extensions(), " ")), "    "));
}

}  // namespace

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
  for (const v1::Device& device : devices) {
    if (device.has_capabilities()) Print(CapabilitiesText(device));
  }
  return ExitStatus::kSuccess;
}

}  // namespace assay::cli
