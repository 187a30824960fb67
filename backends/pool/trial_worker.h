#ifndef ASSAY_BACKENDS_POOL_TRIAL_WORKER_H_
#define ASSAY_BACKENDS_POOL_TRIAL_WORKER_H_

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "backends/backend_kind.h"
#include "backends/pool/lane.h"
#include "backends/pool/worker_process.h"

namespace assay {

// A Trial in a worker. A backend that crashes or hangs fails only its own part,
// and the next gets a new worker. All arguments must outlive it.
class TrialWorker {
 public:
  TrialWorker(const ModelSource& model, const v1::TrialOptions& options,
              ByteSpan input_data, bool needs_driver, const Launcher& launcher,
              const Caller& caller);

  // Gives what Trial::Run() does. Fails as Trial::Prepare() and
  // Caller::Check() do.
  absl::StatusOr<v1::Report> Run(BackendKind backend, int device_index);

 private:
  absl::Status Start();
  absl::StatusOr<internal::Reply> Exchange(const internal::Load& load);

  const ModelSource& model_;
  const v1::TrialOptions& options_;
  const ByteSpan input_data_;
  const bool needs_driver_;
  const Launcher& launcher_;
  const Caller& caller_;

  std::unique_ptr<WorkerProcess> process_;
  std::optional<Lane> lane_;
  // Every other backend would have to run the reference first.
  bool reference_is_lost_ = false;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_TRIAL_WORKER_H_
