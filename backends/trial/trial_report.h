#ifndef ASSAY_BACKENDS_TRIAL_TRIAL_REPORT_H_
#define ASSAY_BACKENDS_TRIAL_TRIAL_REPORT_H_

#include <chrono>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "assay/v1/report.pb.h"
#include "backends/backend_kind.h"
#include "validator/ir/limits.h"

// The part of a trial that needs no model, and so may run in the server.

namespace assay {

inline constexpr int64_t kDefaultTrialSeconds = 30;

// What each backend gets of a trial that asks for `seconds`, or for 0.
std::chrono::seconds TrialTime(int64_t seconds, const Limits& limits);

// Gives what Trial::Run() does. A failure ends all trials.
using TrialRunner = absl::FunctionRef<absl::StatusOr<v1::Report>(
    BackendKind backend, const DeviceInfo& device)>;

// Adds to a valid model's report a trial of the reference and one of each
// device, and their findings.
absl::Status AddTrials(std::span<const DeviceInfo> devices, TrialRunner run,
                       v1::Report& report);

// Sets the outcome and the message of a run that ended with `status`.
void SetFailure(const absl::Status& status, v1::Trial& trial);

// No backend is wrong or broken, and none refused inputs that were all
// supplied.
bool PassesTrials(const v1::Report& report);

}  // namespace assay

#endif  // ASSAY_BACKENDS_TRIAL_TRIAL_REPORT_H_
