#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "client/cli/io/files.h"
#include "registry/html.h"
#include "registry/sarif.h"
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

}  // namespace

Outcome ValidateCommand(const ValidateFlags& flags, const CommonFlags& common) {
  ASSIGN_OR_RETURN(const std::optional<Policy> policy,
                   LoadPolicy(flags.policy));
  ASSIGN_OR_RETURN(v1::ValidateOptions asked, OptionsOf(flags));
  asked.set_outline_graphs(common.format == Format::kHtml);
  v1::ValidateOptions options = asked;
  if (policy) policy->Extend(options);
  ASSIGN_OR_RETURN(const std::vector<client::Tensor> inputs,
                   ReadInputs(flags.inputs));
  const std::unique_ptr<Engine> engine = MakeEngine(common);
  ExitStatus worst = ExitStatus::kSuccess;
  const char* separator = "";
  // For the formats that are one document.
  std::vector<v1::Report> reports;
  std::vector<std::string> failures;
  for (const std::string& path : flags.files) {
    absl::StatusOr<v1::Report> report = engine->Validate(path, options, inputs);
    // The other files would fare no better.
    if (absl::IsUnavailable(report.status())) return report.status();
    if (!report.ok()) {
      worst = std::max(worst, PrintError(report.status(), common.format));
      failures.emplace_back(report.status().message());
      continue;
    }
    report->set_file(ToUtf8(path));
    if (policy) policy->Apply(asked, *report);
    if (!IsAccepted(*report)) worst = std::max(worst, ExitStatus::kRefused);
    if (common.format == Format::kJson) {
      PrintJson(*report);
    } else if (common.format == Format::kText) {
      Print(std::exchange(separator, "\n") +
            RenderReport(*report, PaletteFor(stdout)));
    } else {
      reports.push_back(*std::move(report));
    }
  }
  if (common.format == Format::kSarif) Print(RenderSarif(reports, failures));
  if (common.format == Format::kHtml) Print(RenderHtml(reports, failures));
  return worst;
}

}  // namespace assay::cli
