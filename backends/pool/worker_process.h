#ifndef ASSAY_BACKENDS_POOL_WORKER_PROCESS_H_
#define ASSAY_BACKENDS_POOL_WORKER_PROCESS_H_

#include <sys/types.h>

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "assay/internal/worker.pb.h"
#include "backends/pool/channel.h"
#include "backends/pool/model_source.h"
#include "backends/pool/worker_event.h"
#include "validator/ir/limits.h"

namespace assay {

// The pool's hold on one worker, which ends with it. The methods that use the
// control socket are for one thread at a time; the rest are thread-safe.
class WorkerProcess {
 public:
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(
      WorkerRole role, WorkerObserver observer);
  ~WorkerProcess();

  Channel& control() { return control_; }

  absl::Status SendTask(internal::Task task, std::span<const OpenFile> files,
                        const Caller& caller);

  // SendTask(), and the reply unless it tells of a failure. Abandons a worker
  // that gives none.
  absl::StatusOr<internal::Reply> Do(internal::Task task,
                                     std::span<const OpenFile> files,
                                     const Caller& caller);

  bool HasEnded();

  // Ends the worker over a failure to talk to it, and returns what to tell the
  // caller: UNAVAILABLE with the cause if the worker had died.
  absl::Status Abandon(const absl::Status& failure);

 private:
  WorkerProcess(pid_t pid, Channel control, WorkerRole role,
                WorkerObserver observer);

  // Kills and reaps the worker, once. Returns how it ended.
  std::string End(WorkerEvent::Kind kind);

  const pid_t pid_;
  Channel control_;
  const WorkerRole role_;
  const WorkerObserver observer_;

  std::mutex mutex_;
  // Set once `pid_` is reaped, and so may belong to another process.
  std::optional<std::string> cause_;
};

// For a wait that had both the caller's deadline and Limits::max_run_seconds:
// names the limit if it was the limit that ended `activity`.
absl::Status BlameTimeLimit(absl::Status status, const char* activity,
                            const Caller& caller, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_WORKER_PROCESS_H_
