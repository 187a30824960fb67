#include "validator/report/render_trials.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"

namespace assay {
namespace {

using Lines = std::vector<std::string>;

std::string OutcomeText(v1::Trial::Outcome outcome, const Palette& palette) {
  switch (outcome) {
    case v1::Trial::RAN:
      return palette.Green("ran");
    case v1::Trial::AGREES:
      return palette.Green("agrees");
    case v1::Trial::DIVERGES:
      return palette.Red("diverges");
    case v1::Trial::SKIPPED:
      return palette.Yellow("skipped");
    case v1::Trial::REFUSED:
      return palette.Yellow("refused the inputs");
    case v1::Trial::TIMED_OUT:
      return palette.Yellow("timed out");
    default:
      return palette.Red("failed");
  }
}

std::string TimeText(double micros) {
  return absl::StrFormat("%.*f ms", micros < 1e4 ? 3 : 0, micros / 1e3);
}

// The output that is furthest past its tolerance, or else nearest to it.
void AddDifference(const v1::Trial& trial, Lines& lines) {
  const auto worst = std::ranges::max_element(
      trial.outputs(), {}, [](const v1::TrialOutput& output) {
        return output.max_difference() == 0
                   ? 0
                   : output.max_difference() /
                         std::max(output.tolerance(), 1e-300);
      });
  if (worst == trial.outputs().end() || !worst->has_max_difference()) return;
  lines.push_back(worst->max_difference() == 0
                      ? "the same outputs as the reference"
                      : absl::StrFormat("%s differs by %.3g (tolerance %.3g)",
                                        Quote(worst->name()),
                                        worst->max_difference(),
                                        worst->tolerance()));
}

Lines DetailLines(const v1::Trial& trial) {
  Lines lines;
  Lines shares;
  for (const v1::Trial::Work& work : trial.placement()) {
    shares.push_back(absl::StrCat(CountOf(work.operations(), "operation"),
                                  " on ", work.backend()));
  }
  if (!shares.empty()) lines.push_back(absl::StrJoin(shares, ", "));
  AddDifference(trial, lines);
  for (const v1::TrialOutput& output : trial.outputs()) {
    if (output.nan_count() == 0 && output.infinite_count() == 0) continue;
    lines.push_back(absl::StrFormat("%s has %d NaN and %d infinite values",
                                    Quote(output.name()), output.nan_count(),
                                    output.infinite_count()));
  }
  if (const v1::Location& place = trial.first_divergence();
      place.has_operator_()) {
    lines.push_back(absl::StrFormat("first at operator %d (%s)",
                                    place.operator_(),
                                    Escape(place.operator_type())));
  } else if (!trial.message().empty()) {
    lines.push_back(trial.message());
  }
  return lines;
}

}  // namespace

Lines TrialLines(const v1::Report& report, const Palette& palette) {
  TextRows inputs;
  for (const v1::TrialInput& input : report.trial_inputs()) {
    inputs.push_back(
        {Quote(input.name()), input.dtype(),
         absl::StrCat("[", absl::StrJoin(input.shape(), ","), "]"),
         input.seeded().empty() ? "supplied" : "seeded, " + input.seeded()});
  }
  TextRows rows;
  for (const v1::Trial& trial : report.trials()) {
    const bool has_own_name = trial.device().starts_with(trial.backend());
    std::string heading = OutcomeText(trial.outcome(), palette);
    if (trial.run_micros() > 0) {
      absl::StrAppend(&heading, ", ", TimeText(trial.run_micros()), " a run, ",
                      TimeText(trial.load_micros()), " to load");
    }
    rows.push_back({has_own_name ? trial.device() : trial.backend(), heading});
    for (const std::string& line : DetailLines(trial))
      rows.push_back({"", "- " + line});
  }
  Lines lines = AlignColumns(inputs);
  std::ranges::move(AlignColumns(rows), std::back_inserter(lines));
  return lines;
}

}  // namespace assay
