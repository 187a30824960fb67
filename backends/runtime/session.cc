#include "backends/runtime/session.h"

#include <utility>

#include "backends/runtime/executor.h"
#include "validator/report/fault.h"

namespace assay {

Session::Session(std::shared_ptr<const Program> program, int threads)
    : executor_(std::make_unique<Executor>(std::move(program), threads)) {}

Session::~Session() = default;

absl::StatusOr<RunResult> Session::Run(const Request& request,
                                       const Cancellation& cancellation) {
  absl::StatusOr<RunResult> result = executor_->Run(request, cancellation);
  if (!result.ok()) return Flatten(result.status());
  return result;
}

void Session::SetSerial(bool serial) {
  executor_->state().threads().set_serial(serial);
}

void Session::SetContinuing(bool continuing) {
  executor_->set_continuing(continuing);
}

void Session::SetProfile(Profile* profile) { executor_->set_profile(profile); }

}  // namespace assay
