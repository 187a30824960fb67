#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "backends/pool/pool.h"
#include "backends/pool/sequences.h"
#include "base/status_macros.h"

namespace assay {

absl::StatusOr<RunOutput> Pool::RunStep(Job& job, const RunSettings& settings) {
  const SequenceStep& step = *settings.sequence;
  ASSIGN_OR_RETURN(const std::shared_ptr<Sequence> sequence,
                   sequences_->Find(job.model.id, job.caller, step));
  std::unique_lock turn(sequence->turn, std::defer_lock);
  while (!turn.try_lock_until(job.caller.NextCheck())) {
    RETURN_IF_ERROR(job.caller.Check());
  }
  job.sequence = sequence.get();
  absl::StatusOr<RunOutput> output =
      step.starts ? Place(job, settings.backend) : Continue(job, *sequence);
  sequence->last_use = Clock::now();
  if (!sequence->lane || step.ends) sequences_->Remove(*sequence);
  return output;
}

// There is no second try: the state has died with the worker.
absl::StatusOr<RunOutput> Pool::Continue(Job& job, Sequence& sequence) {
  const auto lost = [](absl::string_view cause) {
    return absl::AbortedError(absl::StrCat(
        "the sequence has lost its state, and must start again: ", cause));
  };
  if (!sequence.lane) return lost("an earlier request failed");
  SlotQueue& queue = devices_.queue(*sequence.device);
  ASSIGN_OR_RETURN(const SlotQueue::Slot slot,
                   queue.Acquire(job.model.id, job.caller));
  const Clock::duration waited = Clock::now() - job.start;
  absl::StatusOr<RunOutput> output = sequence.worker->Run(
      sequence.lane, *job.request, job.caller, {.continues = true});
  if (output.ok()) output->times.queue = waited;
  if (!absl::IsUnavailable(output.status())) return output;
  sequence.lane.reset();
  job.saw_death = sequence.worker->ClaimDeath();
  BlameModel(job, output.status());
  workers_.RemoveUnusable();
  return lost(output.status().message());
}

}  // namespace assay
