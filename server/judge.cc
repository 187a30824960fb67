#include "server/judge.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/log.h"
#include "server/store/digest.h"
#include "validator/report/rule_set.h"

namespace assay {
namespace {

std::string ContextOf(const std::vector<DeviceInfo>& devices,
                      const Limits& limits) {
  std::string context = kRuleSet;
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

// The context is not in it, since that lasts as long as the cache.
std::string KeyOf(const StagedModel& model,
                  const v1::ValidateOptions& options) {
  const std::string name = model.files().empty() ? "" : model.files()[0].name;
  return absl::StrCat(model.digest(), DigestOf(name),
                      DigestOf(options.SerializeAsString()));
}

}  // namespace

Judge::Judge(Pool& pool, ModelStore& store, Metrics& metrics,
             const Limits& limits)
    : pool_(pool),
      store_(store),
      metrics_(metrics),
      context_(ContextOf(pool.devices(), limits)) {}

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
                   pool_.Validate(model.source(), options, caller, input_data));
  metrics_.RecordValidation(report, /*was_cached=*/false);
  if (is_repeatable) of_sent_models_.Add(key, report);
  return report;
}

absl::StatusOr<std::shared_ptr<const v1::Report>> Judge::ReportOn(
    const v1::ModelInfo& model, const ModelSource& source,
    const Caller& caller) {
  if (auto known = of_stored_models_.Find(source.id)) return known;
  ASSIGN_OR_RETURN(v1::Manifest manifest, store_.ReadManifest(model));
  v1::Report& report = *manifest.mutable_report();
  if (manifest.report_context() != context_) {
    ASSIGN_OR_RETURN(report, pool_.Validate(source, {}, caller));
    metrics_.RecordValidation(report, /*was_cached=*/false);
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
