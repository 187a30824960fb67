#ifndef ASSAY_SERVER_ENGINE_H_
#define ASSAY_SERVER_ENGINE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/service.pb.h"
#include "backends/pool/pool.h"
#include "server/admission.h"
#include "server/metrics.h"
#include "server/store/model_store.h"

namespace assay {

// All that the server does, whatever protocol asked for it. It never parses or
// runs a model: the pool's workers do. Thread-safe.
class Engine {
 public:
  // Looks for devices, which starts a worker.
  Engine(std::unique_ptr<ModelStore> store, const Limits& limits);

  const Limits& limits() const { return limits_; }
  Admission& admission() { return admission_; }
  Metrics& metrics() { return metrics_; }
  const std::vector<DeviceInfo>& devices() const { return pool_.devices(); }
  std::vector<DeviceStats> DeviceStates() const {
    return pool_.stats().devices;
  }

  // Somewhere to receive a model for one of the next three.
  StagedModel Stage() const;
  absl::StatusOr<v1::Report> Validate(const StagedModel& model,
                                      const v1::ValidateOptions& options,
                                      const Caller& caller,
                                      ByteSpan input_data = {});
  absl::StatusOr<v1::UploadResponse> Upload(const std::string& name,
                                            const StagedModel& model,
                                            const Caller& caller);
  absl::StatusOr<RunOutput> Run(const StagedModel& model,
                                std::string_view backend,
                                const Request& request, const Caller& caller);

  // Resolves a reference for the next three.
  absl::StatusOr<v1::ModelInfo> Find(const v1::ModelRef& model) const;
  absl::StatusOr<RunOutput> Run(const v1::ModelInfo& model,
                                std::string_view backend,
                                const Request& request, const Caller& caller);
  // The stored report, unless it was made by another release, for other devices
  // or under other limits: then the model is validated again.
  absl::StatusOr<v1::Report> ReportOn(const v1::ModelInfo& model,
                                      const Caller& caller);
  // Whether a request that names no backend can run it.
  absl::StatusOr<bool> CanRun(const v1::ModelInfo& model, const Caller& caller);

  absl::StatusOr<std::vector<v1::ModelInfo>> VersionsOf(
      const std::string& name) const;
  absl::StatusOr<v1::ListModelsResponse> List(
      const v1::ListModelsRequest& request) const;
  // Version 0 is every version. Returns those that were deleted.
  absl::StatusOr<std::vector<int64_t>> Delete(const std::string& name,
                                              int64_t version);

  std::string ScrapeMetrics() { return metrics_.Scrape(pool_.stats()); }
  // To be called when a child process has ended.
  void ReapWorkers() { pool_.Reap(); }

 private:
  WorkerObserver Observer();
  ModelSource SourceOf(const v1::ModelInfo& model) const;
  absl::StatusOr<RunOutput> RunAndRecord(const std::string& name,
                                         const ModelSource& model,
                                         std::string_view backend,
                                         const Request& request,
                                         const Caller& caller);

  const Limits limits_;
  const std::unique_ptr<ModelStore> store_;
  Admission admission_;
  // Before `pool_`, whose workers report to it from first to last.
  Metrics metrics_;
  Pool pool_;
  const std::string report_context_;

  std::mutex mutex_;
  // In place of stale stored ones, by ModelSource::id.
  std::map<std::string, v1::Report> fresh_reports_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_ENGINE_H_
