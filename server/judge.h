#ifndef ASSAY_SERVER_JUDGE_H_
#define ASSAY_SERVER_JUDGE_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "assay/v1/service.pb.h"
#include "backends/pool/pool.h"
#include "registry/policy.h"
#include "server/metrics.h"
#include "server/report_cache.h"
#include "server/store/model_store.h"

namespace assay {

// Gets reports from the pool, and spares it those that are known. Thread-safe.
class Judge {
 public:
  // Every report that it gives has been held against `policy`, if there is one.
  Judge(Pool& pool, ModelStore& store, Metrics& metrics, const Limits& limits,
        std::optional<Policy> policy);

  bool has_policy() const { return policy_.has_value(); }

  // Changes with anything but the model that a report may depend on.
  const std::string& context() const { return context_; }

  absl::StatusOr<v1::Report> Validate(const StagedModel& model,
                                      const v1::ValidateOptions& options,
                                      const Caller& caller,
                                      ByteSpan input_data);

  // The stored report. If its context is another, the model is validated again
  // and the new report takes its place.
  absl::StatusOr<std::shared_ptr<const v1::Report>> ReportOn(
      const v1::ModelInfo& model, const ModelSource& source,
      const Caller& caller);

 private:
  absl::StatusOr<v1::Report> AskPool(const ModelSource& model,
                                     const v1::ValidateOptions& options,
                                     const Caller& caller,
                                     ByteSpan input_data = {});

  Pool& pool_;
  ModelStore& store_;
  Metrics& metrics_;
  const std::optional<Policy> policy_;
  const std::string context_;
  // Apart, so that strangers' models cannot push out those that are served.
  ReportCache of_sent_models_;
  ReportCache of_stored_models_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_JUDGE_H_
