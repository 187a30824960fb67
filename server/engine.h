#ifndef ASSAY_SERVER_ENGINE_H_
#define ASSAY_SERVER_ENGINE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/service.pb.h"
#include "backends/pool/pool.h"
#include "server/access/access.h"
#include "server/admission.h"
#include "server/judge.h"
#include "server/metrics.h"
#include "server/quota.h"
#include "server/store/model_store.h"

namespace assay {

// A model on its way in. It counts against Limits::max_concurrent_uploads.
struct IncomingModel {
  Quota::Lease place;
  StagedModel files;
};

// As in v1::UploadRequest.
struct UploadSettings {
  std::string name;
  bool if_compatible = false;
};

struct ModelState {
  v1::ModelInfo model;
  // Why it is not ready, if so.
  absl::Status readiness;
};

struct EngineOptions {
  Limits limits;
  SandboxOptions sandbox;
  std::optional<Policy> policy;
};

// All that the server does, whatever protocol asked for it. It never parses or
// runs a model: the pool's workers do. Thread-safe.
class Engine {
 public:
  // Looks for devices, which starts a worker. `access` must outlive it.
  Engine(std::unique_ptr<ModelStore> store, const EngineOptions& options,
         const Access& access);

  const Limits& limits() const { return limits_; }
  const Access& access() const { return access_; }
  Admission& admission() { return admission_; }
  Metrics& metrics() { return metrics_; }
  // A transport holds a lease on each request's bytes while they are in memory.
  Quota& pending_bytes() { return pending_bytes_; }
  const std::vector<DeviceInfo>& devices() const { return pool_.devices(); }
  std::vector<DeviceStats> DeviceStates() const {
    return pool_.stats().devices;
  }
  v1::ListDevicesResponse ListDevices() const;

  // Whether an upload of this name may begin.
  absl::Status CheckUpload(const std::string& name) const;
  // Somewhere to receive a model for one of the next three.
  absl::StatusOr<IncomingModel> Stage();
  absl::StatusOr<v1::Report> Validate(const StagedModel& model,
                                      const v1::ValidateOptions& options,
                                      const Caller& caller,
                                      ByteSpan input_data = {});
  absl::StatusOr<v1::UploadResponse> Upload(const UploadSettings& settings,
                                            const StagedModel& model,
                                            const Caller& caller);
  absl::StatusOr<RunOutput> Run(const StagedModel& model,
                                const RunSettings& settings,
                                const Request& request, const Caller& caller);

  // Resolves a reference for the next three.
  absl::StatusOr<v1::ModelInfo> Find(const v1::ModelRef& model) const;
  absl::StatusOr<RunOutput> Run(const v1::ModelInfo& model,
                                const RunSettings& settings,
                                const Request& request, const Caller& caller);
  // As this release, these devices and these limits see the model. Its format
  // is known even where that of `model` is not.
  absl::StatusOr<std::shared_ptr<const v1::Report>> ReportOn(
      const v1::ModelInfo& model, const Caller& caller);
  // OK if a request that names no backend can run it. FAILED_PRECONDITION says
  // why it cannot; any other failure, that this could not be found out.
  absl::Status CheckReady(const v1::ModelInfo& model, const Caller& caller);

  // Of every version, by name and then version.
  absl::StatusOr<std::vector<ModelState>> Index(const Caller& caller);
  // Looks at the store anew, undoes Unload() and a quarantine, and loads the
  // highest version.
  absl::Status Load(const std::string& name, const Caller& caller);
  // Frees its workers. No version is ready until Load() or an upload.
  absl::Status Unload(const std::string& name);

  absl::StatusOr<v1::GetModelResponse> Get(const v1::GetModelRequest& request,
                                           const Caller& caller);
  absl::StatusOr<std::vector<v1::ModelInfo>> VersionsOf(
      const std::string& name) const;
  absl::StatusOr<v1::ListModelsResponse> List(
      const v1::ListModelsRequest& request) const;
  // Version 0 is every version. Returns those that were deleted.
  absl::StatusOr<std::vector<int64_t>> Delete(const std::string& name,
                                              int64_t version);

  std::string ScrapeMetrics() { return metrics_.Scrape(pool_.stats()); }
  // To be called now and then, and when a child process has ended.
  void Tend() { pool_.Tend(); }

 private:
  std::string IdOf(const v1::ModelInfo& model) const;
  // Must not outlive `model`.
  ModelSource SourceOf(const v1::ModelInfo& model);
  // The name's highest version, or 0, unless `next` would break its clients.
  absl::StatusOr<int64_t> CheckCompatible(const std::string& name,
                                          const v1::Report& next,
                                          const Caller& caller);
  // What CheckReady() asks of a run on any backend.
  absl::Status CheckServed(const v1::ModelInfo& model, const Caller& caller);
  void Forget(const v1::ModelInfo& model);
  void SetUnloaded(const std::string& name, bool unloaded);

  const Limits limits_;
  const Access& access_;
  const std::unique_ptr<ModelStore> store_;
  const bool is_repository_;
  Admission admission_;
  Quota uploads_;
  Quota pending_bytes_;
  // Before `pool_`, whose workers report to it from first to last.
  Metrics metrics_;
  Pool pool_;
  Judge judge_;

  std::mutex mutex_;
  std::set<std::string> unloaded_;
  // What was found wrong with a model's files, by IdOf().
  std::map<std::string, absl::Status> damage_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_ENGINE_H_
