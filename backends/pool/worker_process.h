#ifndef ASSAY_BACKENDS_POOL_WORKER_PROCESS_H_
#define ASSAY_BACKENDS_POOL_WORKER_PROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "assay/internal/worker.pb.h"
#include "backends/pool/channel.h"
#include "backends/pool/launcher.h"
#include "backends/pool/model_source.h"

namespace assay {

// The pool's hold on one worker, which ends with it. The methods that use the
// control socket are for one thread at a time; the rest are thread-safe.
class WorkerProcess {
 public:
  // `launcher` must outlive it.
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(
      WorkerRole role, const Launcher& launcher);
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

  // What it has in memory, apart from mapped files. 0 once it has ended.
  int64_t ResidentBytes();

  // Ends the worker over a failure to talk to it, and returns what to tell the
  // caller: UNAVAILABLE with the cause if the worker had died.
  absl::Status Abandon(const absl::Status& failure);

 private:
  WorkerProcess(pid_t pid, Channel control, WorkerRole role,
                const Launcher& launcher);

  // Kills and reaps the worker, once. Returns how it ended.
  std::string End(WorkerEvent::Kind kind);

  const pid_t pid_;
  Channel control_;
  const WorkerRole role_;
  const Launcher& launcher_;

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
