#include "server/engine.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/catalog.h"
#include "backends/pool/refusal.h"
#include "backends/pool/single_task.h"
#include "base/status_macros.h"
#include "server/log.h"
#include "server/paging.h"
#include "server/store/digest.h"

namespace assay {
namespace {

std::string IdOf(const std::string& name, int64_t version) {
  return absl::StrCat(name, "/", version);
}

// A driver that crashes or hangs must not keep the CPU from serving.
std::vector<DeviceInfo> FindDevices(const WorkerObserver& observer) {
  absl::StatusOr<std::vector<DeviceInfo>> devices = DiscoverDevices(observer);
  if (!devices.ok()) {
    Log(LogLevel::kWarning, "device_discovery_failed",
        {{"error", devices.status().ToString()}});
    return {PlainCpuDevice()};
  }
  for (const DeviceInfo& device : *devices) {
    if (device.problem.empty()) continue;
    Log(LogLevel::kWarning, "device_rejected",
        {{"device", device.id}, {"error", device.problem}});
  }
  return *std::move(devices);
}

void LogHealth(const DeviceInfo& device, const absl::Status& health) {
  if (health.ok()) {
    Log(LogLevel::kInfo, "device_restored", {{"device", device.id}});
  } else {
    Log(LogLevel::kError, "device_failed",
        {{"device", device.id}, {"error", std::string(health.message())}});
  }
}

// Changes with anything but the model that a report may depend on.
std::string ReportContext(const std::vector<DeviceInfo>& devices,
                          const Limits& limits) {
  std::string context = ASSAY_VERSION;
  for (const DeviceInfo& device : devices) {
    absl::StrAppend(&context, "\n", device.id, " ", device.name, " ",
                    device.details, device.problem);
  }
  for (const LimitInfo& limit : AllLimits()) {
    absl::StrAppend(&context, "\n", limits.*limit.field);
  }
  return DigestOf(context);
}

absl::Status CheckReference(const std::string& name, int64_t version) {
  if (name.empty()) {
    return absl::InvalidArgumentError("the request names no model");
  }
  if (version < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the version ", version, " is negative"));
  }
  return absl::OkStatus();
}

}  // namespace

Engine::Engine(std::unique_ptr<ModelStore> store, const Limits& limits)
    : limits_(limits),
      store_(std::move(store)),
      pool_(FindDevices(Observer()), limits, Observer(), LogHealth),
      report_context_(ReportContext(pool_.devices(), limits)) {}

StagedModel Engine::Stage() const {
  return {store_->scratch_folder(), limits_};
}

absl::StatusOr<v1::Report> Engine::Validate(const StagedModel& model,
                                            const v1::ValidateOptions& options,
                                            const Caller& caller,
                                            ByteSpan input_data) {
  ASSIGN_OR_RETURN(v1::Report report,
                   pool_.Validate(model.source(), options, caller, input_data));
  metrics_.RecordValidation(report.valid());
  for (const v1::Trial& trial : report.trials()) metrics_.RecordTrial(trial);
  return report;
}

absl::StatusOr<v1::UploadResponse> Engine::Upload(const std::string& name,
                                                  const StagedModel& model,
                                                  const Caller& caller) {
  v1::UploadResponse response;
  v1::Report& report = *response.mutable_report();
  ASSIGN_OR_RETURN(report, Validate(model, {}, caller));
  if (!report.valid()) return RefuseInvalidModel(report);
  // A stream that broke off reads like one that ended.
  RETURN_IF_ERROR(caller.Check());
  v1::ModelInfo& stored = *response.mutable_model();
  ASSIGN_OR_RETURN(stored, store_->Add(name, model, report, report_context_));
  Log(LogLevel::kInfo, "model_stored",
      {{"model", name},
       {"version", stored.version()},
       {"digest", stored.digest()},
       {"bytes", stored.size_bytes()}});
  return response;
}

absl::StatusOr<RunOutput> Engine::Run(const StagedModel& model,
                                      std::string_view backend,
                                      const Request& request,
                                      const Caller& caller) {
  const ModelSource source = model.source();
  auto output = RunAndRecord("", source, backend, request, caller);
  pool_.Unload(source.id);
  return output;
}

absl::StatusOr<v1::ModelInfo> Engine::Find(const v1::ModelRef& model) const {
  RETURN_IF_ERROR(CheckReference(model.name(), model.version()));
  return store_->Find(model.name(), model.version());
}

absl::StatusOr<RunOutput> Engine::Run(const v1::ModelInfo& model,
                                      std::string_view backend,
                                      const Request& request,
                                      const Caller& caller) {
  return RunAndRecord(model.name(), SourceOf(model), backend, request, caller);
}

absl::StatusOr<v1::Report> Engine::ReportOn(const v1::ModelInfo& model,
                                            const Caller& caller) {
  const ModelSource source = SourceOf(model);
  if (const std::scoped_lock lock(mutex_); fresh_reports_.contains(source.id)) {
    return fresh_reports_[source.id];
  }
  ASSIGN_OR_RETURN(v1::Manifest manifest, store_->ReadManifest(model));
  if (manifest.report_context() == report_context_) {
    return std::move(*manifest.mutable_report());
  }
  ASSIGN_OR_RETURN(v1::Report report, pool_.Validate(source, {}, caller));
  const std::scoped_lock lock(mutex_);
  return fresh_reports_[source.id] = std::move(report);
}

absl::StatusOr<bool> Engine::CanRun(const v1::ModelInfo& model,
                                    const Caller& caller) {
  ASSIGN_OR_RETURN(const v1::Report report, ReportOn(model, caller));
  ASSIGN_OR_RETURN(const BackendKind backend, ChooseBackend("", devices()));
  return std::ranges::any_of(
      report.backends(), [&](const v1::BackendVerdict& verdict) {
        return verdict.name() == BackendName(backend) && verdict.runnable();
      });
}

absl::StatusOr<std::vector<v1::ModelInfo>> Engine::VersionsOf(
    const std::string& name) const {
  return store_->List(name, {}, std::numeric_limits<int64_t>::max());
}

absl::StatusOr<v1::ListModelsResponse> Engine::List(
    const v1::ListModelsRequest& request) const {
  return ListPage(*store_, request);
}

absl::StatusOr<std::vector<int64_t>> Engine::Delete(const std::string& name,
                                                    int64_t version) {
  RETURN_IF_ERROR(CheckReference(name, version));
  ASSIGN_OR_RETURN(std::vector<int64_t> versions,
                   store_->Delete(name, version));
  for (const int64_t deleted : versions) {
    Log(LogLevel::kInfo, "model_deleted",
        {{"model", name}, {"version", deleted}});
    pool_.Unload(IdOf(name, deleted));
    const std::scoped_lock lock(mutex_);
    fresh_reports_.erase(IdOf(name, deleted));
  }
  return versions;
}

WorkerObserver Engine::Observer() {
  return [this](const WorkerEvent& event) {
    metrics_.RecordWorkerEvent(event.kind);
    const bool failed = event.kind == WorkerEvent::Kind::kStuck ||
                        event.kind == WorkerEvent::Kind::kDied;
    // The other workers last a moment, and matter only when they fail.
    if (!failed && event.role.task != "run") return;
    Log(failed ? LogLevel::kWarning : LogLevel::kInfo,
        absl::StrCat("worker_", WorkerEventName(event.kind)).c_str(),
        {{"pid", event.pid},
         {"task", event.role.task},
         {"model", event.role.model},
         {"device", event.role.device},
         {"cause", event.cause}});
  };
}

ModelSource Engine::SourceOf(const v1::ModelInfo& model) const {
  return {IdOf(model.name(), model.version()),
          [this, &model] { return store_->OpenFiles(model); },
          model.size_bytes()};
}

absl::StatusOr<RunOutput> Engine::RunAndRecord(const std::string& name,
                                               const ModelSource& model,
                                               std::string_view backend,
                                               const Request& request,
                                               const Caller& caller) {
  const Clock::time_point start = Clock::now();
  absl::StatusOr<RunOutput> output = pool_.Run(model, backend, request, caller);
  metrics_.RecordInference(name, output.status().code(), Clock::now() - start);
  if (output.ok()) metrics_.RecordRun(output->backend);
  return output;
}

}  // namespace assay
