#include "server/judge.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/digest.h"
#include "base/status_macros.h"
#include "server/log.h"
#include "validator/report/rule_set.h"

namespace assay {
namespace {

std::string ContextOf(const std::vector<DeviceInfo>& devices,
                      const Limits& limits,
                      const std::optional<Policy>& policy) {
  std::string context = absl::StrCat(kRuleSet, policy ? policy->Digest() : "");
  for (const DeviceInfo& device : devices) {
    absl::StrAppend(&context, "\n", device.id, " ", device.name, " ",
                    device.details, device.problem);
  }
  for (const LimitInfo& limit : AllLimits()) {
    if (!limit.is_for_serving)
      absl::StrAppend(&context, "\n", limits.*limit.field);
  }
  return DigestOf(context);
}

// A trial that a device or the load spoilt may pass the next time.
bool WouldRecur(const v1::Report& report) {
  return std::ranges::none_of(report.trials(), [](const v1::Trial& trial) {
    return trial.outcome() == v1::Trial::FAILED ||
           trial.outcome() == v1::Trial::TIMED_OUT;
  });
}

// The context is not in it, since that lasts as long as the cache.
std::string KeyOf(const StagedModel& model,
                  const v1::ValidateOptions& options) {
  const std::string name = model.files().empty() ? "" : model.files()[0].name;
  return absl::StrCat(model.digest(), DigestOf(name),
                      DigestOf(options.SerializeAsString()));
}

}  // namespace

Judge::Judge(Pool& pool, ModelStore& store, Metrics& metrics,
             const Limits& limits, std::optional<Policy> policy)
    : pool_(pool),
      store_(store),
      metrics_(metrics),
      policy_(std::move(policy)),
      context_(ContextOf(pool.devices(), limits, policy_)) {}

absl::StatusOr<v1::Report> Judge::AskPool(const ModelSource& model,
                                          const v1::ValidateOptions& options,
                                          const Caller& caller,
                                          ByteSpan input_data) {
  v1::ValidateOptions extended = options;
  if (policy_) policy_->Extend(extended);
  ASSIGN_OR_RETURN(v1::Report report,
                   pool_.Validate(model, extended, caller, input_data));
  // A worker has no say in it.
  report.clear_policy();
  if (policy_) policy_->Apply(options, report);
  metrics_.RecordValidation(report, /*was_cached=*/false);
  return report;
}

absl::StatusOr<v1::Report> Judge::Validate(const StagedModel& model,
                                           const v1::ValidateOptions& options,
                                           const Caller& caller,
                                           ByteSpan input_data) {
  // Who asks for a trial wants to know how the devices do now.
  const bool is_repeatable = !options.has_trial();
  const std::string key = KeyOf(model, options);
  if (const auto known = of_sent_models_.Find(key)) {
    metrics_.RecordValidation(*known, /*was_cached=*/true);
    return *known;
  }
  ASSIGN_OR_RETURN(v1::Report report,
                   AskPool(model.source(), options, caller, input_data));
  if (is_repeatable && WouldRecur(report)) of_sent_models_.Add(key, report);
  return report;
}

absl::StatusOr<std::shared_ptr<const v1::Report>> Judge::ReportOn(
    const v1::ModelInfo& model, const ModelSource& source,
    const Caller& caller) {
  if (auto known = of_stored_models_.Find(source.id)) return known;
  ASSIGN_OR_RETURN(v1::Manifest manifest, store_.ReadManifest(model));
  v1::Report& report = *manifest.mutable_report();
  if (manifest.report_context() != context_) {
    ASSIGN_OR_RETURN(report, AskPool(source, {}, caller));
    const absl::Status kept = store_.ReplaceReport(model, report, context_);
    if (!kept.ok()) {
      Log(LogLevel::kWarning, "report_not_stored",
          {{"model", model.name()},
           {"version", model.version()},
           {"error", std::string(kept.message())}});
    }
  }
  return of_stored_models_.Add(source.id, std::move(report));
}

}  // namespace assay
