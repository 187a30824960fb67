#include "backends/trial/trial_report.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/report/registry.h"

namespace assay {
namespace {

using Step = std::pair<BackendKind, DeviceInfo>;

std::vector<Step> StepsFor(std::span<const DeviceInfo> devices) {
  std::vector<Step> steps;
  for (const DeviceInfo& device : devices) {
    if (device.backend == BackendKind::kCpu)
      steps.emplace_back(BackendKind::kReference, device);
    steps.emplace_back(device.backend, device);
  }
  if (std::ranges::count(steps, BackendKind::kOpenCl, &Step::first) == 0) {
    steps.emplace_back(BackendKind::kOpenCl,
                       DeviceInfo{.problem = "no OpenCL device was found"});
  }
  return steps;
}

v1::Trial::Outcome OutcomeOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kResourceExhausted:
      return v1::Trial::SKIPPED;
    case absl::StatusCode::kInvalidArgument:
      return v1::Trial::REFUSED;
    case absl::StatusCode::kDeadlineExceeded:
    case absl::StatusCode::kCancelled:
      return v1::Trial::TIMED_OUT;
    default:
      return v1::Trial::FAILED;
  }
}

bool IsAllSupplied(const v1::Report& report) {
  return std::ranges::all_of(report.trial_inputs(), &std::string::empty,
                             &v1::TrialInput::seeded);
}

v1::Finding& Warn(Rule rule, const std::string& message, v1::Report& report) {
  v1::Finding& finding = *report.add_findings();
  finding.set_rule(RuleId(rule));
  finding.set_severity(v1::WARNING);
  finding.set_message(message);
  finding.set_hint(FindRule(rule)->fix);
  return finding;
}

std::string Where(const v1::Trial& trial) {
  return trial.device() == BackendName(BackendKind::kCpu) ? trial.backend()
                                                          : trial.device();
}

void WarnOfUnfinished(const v1::Trial& trial, v1::Report& report) {
  v1::Finding& finding = Warn(
      Rule::kTrialRun,
      absl::StrFormat(
          "on %s, the trial with %s inputs did not finish: %s", Where(trial),
          IsAllSupplied(report) ? "the supplied" : "seeded", trial.message()),
      report);
  if (trial.outcome() == v1::Trial::FAILED) {
    finding.set_hint(
        "This is Assay's or the device's failure. Run the model on another "
        "backend.");
  } else if (trial.outcome() == v1::Trial::TIMED_OUT) {
    finding.set_hint(
        "Allow more time with --trial-seconds, or supply smaller inputs, or "
        "ones that end its loops, with --input NAME=FILE.npy.");
  }
}

const v1::TrialOutput* FirstNonFinite(const v1::Trial& trial) {
  for (const v1::TrialOutput& output : trial.outputs()) {
    if (output.nan_count() > 0 || output.infinite_count() > 0) return &output;
  }
  return nullptr;
}

// What the reference's trial has shown is not said again for each device.
void AddFindings(v1::Report& report) {
  const v1::Trial& reference = report.trials(0);
  for (const v1::Trial& trial : report.trials()) {
    const bool is_first = &trial == &reference;
    const v1::Trial::Outcome outcome = trial.outcome();
    if (outcome == v1::Trial::DIVERGES) {
      *Warn(Rule::kTrialDivergence,
            absl::StrCat("on ", Where(trial), ", ", trial.message()), report)
           .mutable_location() = trial.first_divergence();
    }
    const bool unfinished = outcome == v1::Trial::REFUSED ||
                            outcome == v1::Trial::TIMED_OUT ||
                            outcome == v1::Trial::FAILED;
    if (unfinished && (is_first || outcome != reference.outcome()))
      WarnOfUnfinished(trial, report);
    const v1::TrialOutput* output = FirstNonFinite(trial);
    if (output != nullptr && (is_first || !FirstNonFinite(reference))) {
      Warn(Rule::kTrialNonFinite,
           absl::StrFormat("on %s, output %s has %d NaN and %d infinite values",
                           Where(trial), Quote(output->name()),
                           output->nan_count(), output->infinite_count()),
           report);
    }
  }
}

}  // namespace

std::chrono::seconds TrialTime(int64_t seconds, const Limits& limits) {
  return std::chrono::seconds(
      std::min({seconds > 0 ? seconds : kDefaultTrialSeconds,
                limits.max_run_seconds, int64_t{INT32_MAX}}));
}

absl::Status AddTrials(std::span<const DeviceInfo> devices, TrialRunner run,
                       v1::Report& report) {
  for (const auto& [backend, device] : StepsFor(devices)) {
    v1::Trial& trial = *report.add_trials();
    if (device.problem.empty()) {
      ASSIGN_OR_RETURN(const v1::Report result, run(backend, device));
      trial = result.trials(0);
      if (report.trial_inputs().empty())
        *report.mutable_trial_inputs() = result.trial_inputs();
    } else {
      SetFailure(absl::FailedPreconditionError(device.problem), trial);
    }
    trial.set_backend(BackendName(backend));
    trial.set_device(device.id);
    for (const v1::BackendVerdict& verdict : report.backends()) {
      if (verdict.name() == trial.backend() && trial.run_micros() > 0)
        *trial.mutable_fallbacks() = verdict.fallbacks();
    }
  }
  AddFindings(report);
  return absl::OkStatus();
}

void SetFailure(const absl::Status& status, v1::Trial& trial) {
  trial.set_outcome(OutcomeOf(status.code()));
  trial.set_message(ToUtf8(std::string(status.message())));
}

bool PassesTrials(const v1::Report& report) {
  return std::ranges::none_of(report.trials(), [&](const v1::Trial& trial) {
    return trial.outcome() == v1::Trial::DIVERGES ||
           trial.outcome() == v1::Trial::FAILED ||
           (trial.outcome() == v1::Trial::REFUSED && IsAllSupplied(report));
  });
}

}  // namespace assay
