#ifndef ASSAY_SERVER_METRICS_H_
#define ASSAY_SERVER_METRICS_H_

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "backends/pool/pool.h"
#include "backends/pool/worker_event.h"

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
  // `model` is a stored model's name, or empty for one that was sent along.
  void RecordInference(const std::string& model, absl::StatusCode code,
                       Seconds time);
  // `backend` is the one that ran it.
  void RecordRun(BackendKind backend);
  void RecordValidation(bool valid);
  void RecordTrial(const v1::Trial& trial);
  void RecordWorkerEvent(WorkerEvent::Kind kind);

  // In Prometheus's text format.
  std::string Scrape(const PoolStats& pool);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_METRICS_H_
