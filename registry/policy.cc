#include "registry/policy.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "backends/trial/trial_report.h"
#include "base/digest.h"
#include "base/text.h"
#include "validator/report/registry.h"
#include "validator/report/render_layout.h"

namespace assay {
namespace {

v1::Finding& AddFinding(v1::Report& report, Rule rule,
                        const std::string& message) {
  v1::Finding& finding = *report.add_findings();
  finding.set_rule(RuleId(rule));
  finding.set_severity(v1::POLICY);
  finding.set_message(message);
  finding.set_hint(FindRule(rule)->fix);
  return finding;
}

void CheckCost(const Policy& policy, v1::Report& report) {
  const auto check = [&](Rule rule, const char* what, int64_t amount,
                         const char* setting, std::optional<int64_t> limit,
                         bool is_lower_bound) {
    if (!limit || (amount <= *limit && !is_lower_bound)) return;
    v1::Finding& finding =
        AddFinding(report, rule,
                   absl::StrFormat("%s %s%d, and the policy's %s is %d", what,
                                   is_lower_bound ? "at least " : "", amount,
                                   setting, *limit));
    if (amount > *limit) return;
    finding.set_severity(v1::WARNING);
    finding.set_hint(
        "Loops, or shapes that depend on the request, hide the whole cost. "
        "Export the model with fixed shapes to have it checked.");
  };
  const v1::Cost& cost = report.cost();
  check(Rule::kPolicySize, "the files' bytes come to", report.size_bytes(),
        "max_size", policy.max_size, false);
  check(Rule::kPolicyMemory, "a run's bytes of tensors come to",
        cost.peak_activation_bytes(), "max_memory", policy.max_memory,
        cost.lower_bound());
  check(Rule::kPolicyMacs, "a run's multiply-adds come to", cost.macs(),
        "max_macs", policy.max_macs, cost.lower_bound());
}

v1::Location FirstUse(const v1::Report& report, const std::string& type) {
  v1::Location location;
  for (const v1::GraphOutline& graph : report.graphs()) {
    const auto found = std::ranges::find(graph.operators(), type,
                                         &v1::GraphOutline::Operator::type);
    if (found == graph.operators().end()) continue;
    location.set_subgraph(graph.subgraph());
    location.set_operator_(found->index());
    location.set_operator_type(type);
    location.set_operator_name(found->name());
    break;
  }
  return location;
}

void CheckOperators(const Policy& policy, v1::Report& report) {
  // A model can make up any number of types.
  int room = 100;
  for (const v1::OperatorUse& use : report.operators()) {
    const bool is_banned = std::ranges::any_of(
        policy.banned_operators, [&](const std::string& pattern) {
          return fnmatch(pattern.c_str(), use.type().c_str(), FNM_CASEFOLD) ==
                 0;
        });
    if (!is_banned || --room < 0) continue;
    *AddFinding(report, Rule::kPolicyOperator,
                absl::StrFormat(
                    "the policy bans %s, and the model has %s of that type",
                    Quote(use.type()), CountOf(use.count(), "operator")))
         .mutable_location() = FirstUse(report, use.type());
  }
}

void CheckBackends(const Policy& policy, v1::Report& report) {
  for (const v1::BackendVerdict& verdict : report.backends()) {
    if (verdict.runnable() || !policy.backends.contains(verdict.name()))
      continue;
    AddFinding(report, Rule::kPolicyBackend,
               absl::StrFormat(
                   "the policy needs the model to run on %s, but %s",
                   verdict.name(), absl::StrJoin(verdict.reasons(), "; ")));
  }
}

void CheckTrials(v1::Report& report) {
  const auto has_run = [](const v1::Trial& trial) {
    return trial.outcome() == v1::Trial::RAN ||
           trial.outcome() == v1::Trial::AGREES;
  };
  const bool any_has_run = std::ranges::any_of(report.trials(), has_run);
  for (const v1::Trial& trial : report.trials()) {
    if (has_run(trial) ||
        (any_has_run && trial.outcome() == v1::Trial::SKIPPED))
      continue;
    AddFinding(
        report, Rule::kPolicyTrial,
        absl::StrFormat(
            "the policy needs a trial run, and that on %s ended as %s: %s",
            trial.backend(), v1::Trial::Outcome_Name(trial.outcome()),
            trial.message()));
    return;
  }
  if (!any_has_run)
    AddFinding(report, Rule::kPolicyTrial,
               "the policy needs a trial run, and there was none");
}

// Returns how many warnings the validator listed.
int64_t Treat(const Policy& policy, v1::Report& report) {
  auto& findings = *report.mutable_findings();
  const int64_t warnings =
      std::ranges::count(findings, v1::WARNING, &v1::Finding::severity);
  for (auto it = findings.begin(); it != findings.end();) {
    const auto found = policy.severities.find(it->rule());
    if (found == policy.severities.end() ||
        (it->severity() != v1::WARNING && it->severity() != v1::POLICY)) {
      ++it;
    } else if (found->second == Policy::Treatment::kIgnore) {
      it = findings.erase(it);
    } else {
      (it++)->set_severity(found->second == Policy::Treatment::kRefuse
                               ? v1::POLICY
                               : v1::WARNING);
    }
  }
  return warnings;
}

// A flood of harmless warnings must not hide one that the policy refuses.
void RefuseUnseenWarnings(const Policy& policy, v1::Report& report) {
  for (const auto& [id, treatment] : policy.severities) {
    if (treatment != Policy::Treatment::kRefuse || id.starts_with("policy/"))
      continue;
    AddFinding(report, FindRule(id)->rule,
               "the policy refuses such warnings, and the report is too long "
               "to list all that it has")
        .set_hint("Mend the other warnings, or raise --max-findings.");
    return;
  }
}

}  // namespace

void Policy::Extend(v1::ValidateOptions& options) const {
  for (const std::string& target : targets) {
    if (std::ranges::count(options.targets(), target) == 0)
      options.add_targets(target);
  }
  if (needs_trial) options.mutable_trial();
  if (!banned_operators.empty()) options.set_outline_graphs(true);
  const auto weights = severities.find(RuleId(Rule::kTensorNonFinite));
  if (weights != severities.end() && weights->second != Treatment::kIgnore)
    options.set_check_weights(true);
}

void Policy::Apply(const v1::ValidateOptions& asked, v1::Report& report) const {
  if (report.valid()) {
    // Those of another policy are not this one's to soften.
    const bool was_admitted = IsAdmitted(report);
    CheckCost(*this, report);
    CheckOperators(*this, report);
    CheckBackends(*this, report);
    if (needs_trial) CheckTrials(report);
    if (Treat(*this, report) > 0 && report.omitted_findings() > 0)
      RefuseUnseenWarnings(*this, report);
    report.mutable_policy()->set_met(
        was_admitted &&
        std::ranges::count(report.findings(), v1::POLICY,
                           &v1::Finding::severity) == 0 &&
        std::ranges::all_of(
            report.targets(), [&](const v1::TargetVerdict& target) {
              return target.met() || !targets.contains(target.name());
            }));
  } else {
    report.mutable_policy()->set_met(false);
  }
  report.mutable_policy()->set_digest(Digest());
  if (!asked.outline_graphs()) report.clear_graphs();
}

std::string Policy::Digest() const {
  std::string settings =
      absl::StrCat(max_size.value_or(-1), " ", max_memory.value_or(-1), " ",
                   max_macs.value_or(-1), " ", needs_trial);
  for (const std::set<std::string>* list :
       {&targets, &backends, &banned_operators}) {
    settings += "\n";
    for (const std::string& item : *list)
      absl::StrAppend(&settings, item.size(), ":", item);
  }
  for (const auto& [rule, treatment] : severities)
    absl::StrAppend(&settings, "\n", rule, " ", static_cast<int>(treatment));
  return DigestOf(settings);
}

bool IsAdmitted(const v1::Report& report) {
  return report.valid() && (!report.has_policy() || report.policy().met());
}

bool IsAccepted(const v1::Report& report) {
  return IsAdmitted(report) && PassesTrials(report) &&
         std::ranges::all_of(report.targets(), &v1::TargetVerdict::met);
}

}  // namespace assay
