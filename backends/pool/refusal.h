#ifndef ASSAY_BACKENDS_POOL_REFUSAL_H_
#define ASSAY_BACKENDS_POOL_REFUSAL_H_

#include <optional>

#include "absl/status/status.h"
#include "assay/v1/report.pb.h"

namespace assay {

// INVALID_ARGUMENT that quotes the first error, or else the policy's first
// objection, and carries the whole report.
absl::Status RefuseInvalidModel(const v1::Report& report);

// The report in a status from RefuseInvalidModel().
std::optional<v1::Report> ReportOf(const absl::Status& status);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_REFUSAL_H_
