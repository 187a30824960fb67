#include "registry/diff.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "backends/pool/refusal.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "client/cli/engine/remote.h"

namespace assay::cli {
namespace {

absl::StatusOr<v1::Report> ReportOn(const std::string& model,
                                    const CommonFlags& common) {
  v1::Report report;
  if (common.server.empty() || MeansFile(model)) {
    ASSIGN_OR_RETURN(report, MakeEngine(common)->Validate(model, {}, {}));
  } else {
    ASSIGN_OR_RETURN(const v1::ModelRef stored, ParseModelRef(model));
    ASSIGN_OR_RETURN(const v1::GetModelResponse found,
                     Connect(common).GetModel(stored));
    report = found.report();
  }
  if (report.valid()) return report;
  PrintNote(absl::StrCat("\"", Escape(model), "\" cannot be compared"));
  return RefuseInvalidModel(report);
}

std::vector<std::string> CostRow(const char* what, int64_t before,
                                 int64_t after, bool is_bytes) {
  const auto text = [&](int64_t amount) {
    return is_bytes ? HumanBytes(amount) : absl::StrCat(amount);
  };
  const double change =
      100 * (static_cast<double>(after) / static_cast<double>(before) - 1);
  return {
      what, text(before), text(after),
      before == after || before == 0 ? "" : absl::StrFormat("%+.1f%%", change)};
}

void PrintDiff(const v1::ModelDiff& diff) {
  const Palette palette = PaletteFor(stdout);
  for (const v1::Change& change : diff.changes())
    Print(absl::StrCat(
        change.breaking() ? palette.Red("breaks:") : palette.Cyan("note:"), " ",
        change.message(), "\n"));
  const v1::Cost& before = diff.old_cost();
  const v1::Cost& after = diff.new_cost();
  PrintTable({{"", "OLD", "NEW", "CHANGE"},
              CostRow("size", diff.old_size_bytes(), diff.new_size_bytes(),
                      /*is_bytes=*/true),
              CostRow("parameters", before.parameters(), after.parameters(),
                      /*is_bytes=*/false),
              CostRow("multiply-adds", before.macs(), after.macs(),
                      /*is_bytes=*/false),
              CostRow("activations", before.peak_activation_bytes(),
                      after.peak_activation_bytes(), /*is_bytes=*/true)});
  if (before.lower_bound() || after.lower_bound())
    Print("the last two are lower bounds\n");
  Print(diff.compatible() ? palette.Green("compatible") + "\n"
                          : palette.Red("incompatible") + "\n");
}

}  // namespace

Outcome DiffCommand(const DiffFlags& flags, const CommonFlags& common) {
  ASSIGN_OR_RETURN(const v1::Report before, ReportOn(flags.old_model, common));
  ASSIGN_OR_RETURN(const v1::Report after, ReportOn(flags.new_model, common));
  const v1::ModelDiff diff = Compare(before, after);
  common.format == Format::kJson ? PrintJson(diff) : PrintDiff(diff);
  return diff.compatible() ? ExitStatus::kSuccess : ExitStatus::kRefused;
}

}  // namespace assay::cli
