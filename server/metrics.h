#ifndef ASSAY_SERVER_METRICS_H_
#define ASSAY_SERVER_METRICS_H_

#include <chrono>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "backends/pool/pool.h"
#include "backends/pool/worker_event.h"
#include "server/model_statistics.h"

namespace assay {

// Everything that /metrics reports. No client can make a label set grow without
// bound. Thread-safe.
class Metrics {
 public:
  using Seconds = std::chrono::duration<double>;

  Metrics();
  ~Metrics();

  // `method` is one of the RPCs' names.
  void RecordCall(const char* method, absl::StatusCode code, Seconds time);
  // Calls `run` and records it. `model` has no name if it was sent along.
  absl::StatusOr<RunOutput> RecordInference(
      const v1::ModelInfo& model,
      absl::FunctionRef<absl::StatusOr<RunOutput>()> run);
  ModelStatistics StatisticsOf(const v1::ModelInfo& model) const;
  // For a version that was deleted. A name's series end with its last version.
  void Forget(const v1::ModelInfo& model);

  // With its findings and, unless the verdict was cached, its trials.
  void RecordValidation(const v1::Report& report, bool was_cached);

  void RecordWorkerEvent(WorkerEvent::Kind kind);

  // In Prometheus's text format.
  std::string Scrape(const PoolStats& pool);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_METRICS_H_
