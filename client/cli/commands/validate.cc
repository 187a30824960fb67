#include <algorithm>
#include <utility>

#include "backends/trial/trial_report.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "client/cli/io/files.h"
#include "validator/report/render_report.h"
#include "validator/targets/target.h"

namespace assay::cli {
namespace {

absl::StatusOr<v1::ValidateOptions> OptionsOf(const ValidateFlags& flags) {
  v1::ValidateOptions options;
  options.set_check_weights(flags.check_weights);
  for (const std::string& text : flags.targets) {
    const absl::StatusOr<Target> target = ParseTarget(text);
    if (!target.ok()) return AsFailure(target.status());
    options.add_targets(text);
  }
  if (flags.trial) {
    options.mutable_trial()->set_signature(ToUtf8(flags.signature));
    options.mutable_trial()->set_seconds(flags.trial_seconds);
  }
  return options;
}

ExitStatus VerdictOf(const v1::Report& report) {
  const bool accepted =
      report.valid() && PassesTrials(report) &&
      std::ranges::all_of(report.targets(), &v1::TargetVerdict::met);
  return accepted ? ExitStatus::kSuccess : ExitStatus::kRefused;
}

}  // namespace

Outcome ValidateCommand(const ValidateFlags& flags, const CommonFlags& common) {
  ASSIGN_OR_RETURN(const v1::ValidateOptions options, OptionsOf(flags));
  ASSIGN_OR_RETURN(const std::vector<client::Tensor> inputs,
                   ReadInputs(flags.inputs));
  const std::unique_ptr<Engine> engine = MakeEngine(common);
  ExitStatus worst = ExitStatus::kSuccess;
  const char* separator = "";
  for (const std::string& path : flags.files) {
    absl::StatusOr<v1::Report> report = engine->Validate(path, options, inputs);
    // The other files would fare no better.
    if (absl::IsUnavailable(report.status())) return report.status();
    if (!report.ok()) {
      worst = std::max(worst, PrintError(report.status(), common.format));
      continue;
    }
    report->set_file(ToUtf8(path));
    if (common.format == Format::kJson) {
      PrintJson(*report);
    } else {
      Print(std::exchange(separator, "\n") +
            RenderReport(*report, PaletteFor(stdout)));
    }
    worst = std::max(worst, VerdictOf(*report));
  }
  return worst;
}

}  // namespace assay::cli
