#include "backends/pool/trial_worker.h"

#include <chrono>
#include <utility>
#include <vector>

#include "backends/pool/protocol.h"
#include "backends/trial/trial_report.h"
#include "base/status_macros.h"

namespace assay {
namespace {

// For a run to notice its deadline, and for the worker to answer.
constexpr std::chrono::seconds kGrace(5);

v1::Report ReportOfFailure(const absl::Status& status) {
  v1::Report report;
  SetFailure(status, *report.add_trials());
  return report;
}

}  // namespace

TrialWorker::TrialWorker(const ModelSource& model,
                         const v1::TrialOptions& options, ByteSpan input_data,
                         bool needs_driver, const Launcher& launcher,
                         const Caller& caller)
    : model_(model),
      options_(options),
      input_data_(input_data),
      needs_driver_(needs_driver),
      launcher_(launcher),
      caller_(caller) {}

absl::StatusOr<v1::Report> TrialWorker::Run(BackendKind backend,
                                            int device_index) {
  if (reference_is_lost_) {
    return ReportOfFailure(
        absl::FailedPreconditionError("the reference's run lost its worker"));
  }
  absl::StatusOr<internal::Reply> reply =
      Exchange(ToLoad(backend, device_index));
  if (reply.ok()) {
    RETURN_IF_ERROR(StatusOf(*reply));
    if (reply->report().trials_size() == 1) return reply->report();
    reply = absl::UnavailableError("a malformed trial");
  }
  if (process_ == nullptr) return reply.status();
  const absl::Status lost =
      std::exchange(process_, nullptr)->Abandon(reply.status());
  RETURN_IF_ERROR(caller_.Check());
  reference_is_lost_ = backend == BackendKind::kReference;
  return ReportOfFailure(lost);
}

absl::Status TrialWorker::Start() {
  internal::Task task;
  task.set_needs_driver(needs_driver_);
  *task.mutable_trial() = options_;
  const Caller caller =
      caller_.Until(SecondsFromNow(launcher_.limits.max_run_seconds));
  ASSIGN_OR_RETURN(const std::vector<OpenFile> files, model_.open());
  ASSIGN_OR_RETURN(
      process_,
      WorkerProcess::Start({.task = "trial", .model = model_.id}, launcher_));
  RETURN_IF_ERROR(process_->Do(task, files, caller).status());
  ASSIGN_OR_RETURN(lane_, Lane::Offer(process_->control(), caller));
  const TensorData all_inputs = {.bytes = input_data_};
  return lane_->WriteInputs({&all_inputs, 1});
}

absl::StatusOr<internal::Reply> TrialWorker::Exchange(
    const internal::Load& load) {
  std::chrono::seconds time = TrialTime(options_.seconds(), launcher_.limits);
  if (process_ == nullptr) {
    RETURN_IF_ERROR(Start());
    // A new worker runs the reference first.
    if (load.backend() != static_cast<int>(BackendKind::kReference)) time *= 2;
  }
  const Caller caller = caller_.Until(Clock::now() + time + kGrace);
  internal::Reply reply;
  RETURN_IF_ERROR(lane_->channel().Send(load, caller));
  RETURN_IF_ERROR(lane_->channel().Receive(reply, caller));
  return reply;
}

}  // namespace assay
