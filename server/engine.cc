#include "server/engine.h"

#include <malloc.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "backends/catalog.h"
#include "backends/pool/refusal.h"
#include "backends/pool/wire.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "registry/diff.h"
#include "server/log.h"
#include "server/paging.h"
#include "server/pool_events.h"

namespace assay {
namespace {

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

absl::Status NotReady(const v1::ModelInfo& model, absl::string_view reason) {
  return absl::FailedPreconditionError(
      absl::StrFormat("version %d of the model %s is not ready: %s",
                      model.version(), Quote(model.name()), reason));
}

// Whether a failure to get a report lies with the model's files.
bool IsLasting(const absl::Status& status) {
  return absl::IsDataLoss(status) || absl::IsFailedPrecondition(status) ||
         absl::IsInvalidArgument(status) || absl::IsPermissionDenied(status);
}

}  // namespace

Engine::Engine(std::unique_ptr<ModelStore> store, const EngineOptions& options,
               const Access& access)
    : limits_(options.limits),
      access_(access),
      store_(std::move(store)),
      is_repository_(!store_->CheckWritable().ok()),
      uploads_("uploads", limits_, &Limits::max_concurrent_uploads),
      pending_bytes_("bytes of requests and answers", limits_,
                     &Limits::max_pending_bytes),
      pool_(StartObservedPool(limits_, options.sandbox, metrics_)),
      judge_(pool_, *store_, metrics_, limits_, options.policy) {}

v1::ListDevicesResponse Engine::ListDevices() const {
  v1::ListDevicesResponse response;
  for (const DeviceStats& state : pool_.stats().devices) {
    v1::Device& device = *response.add_devices() = ToMessage(state.info);
    device.set_used_memory_bytes(state.used_bytes);
  }
  return response;
}

absl::Status Engine::CheckUpload(const std::string& name) const {
  RETURN_IF_ERROR(store_->CheckWritable());
  return CheckModelName(name);
}

absl::StatusOr<IncomingModel> Engine::Stage() {
  ASSIGN_OR_RETURN(Quota::Lease place, uploads_.Take(1));
  return IncomingModel{std::move(place), {store_->scratch_folder(), limits_}};
}

absl::StatusOr<v1::Report> Engine::Validate(const StagedModel& model,
                                            const v1::ValidateOptions& options,
                                            const Caller& caller,
                                            ByteSpan input_data) {
  return judge_.Validate(model, options, caller, input_data);
}

absl::StatusOr<v1::UploadResponse> Engine::Upload(
    const UploadSettings& settings, const StagedModel& model,
    const Caller& caller) {
  RETURN_IF_ERROR(CheckUpload(settings.name));
  v1::UploadResponse response;
  v1::Report& report = *response.mutable_report();
  ASSIGN_OR_RETURN(report, Validate(model, {}, caller));
  if (!IsAdmitted(report)) return RefuseInvalidModel(report);

  absl::StatusOr<v1::ModelInfo> added;
  do {
    std::optional<int64_t> highest;
    if (settings.if_compatible) {
      ASSIGN_OR_RETURN(highest, CheckCompatible(settings.name, report, caller));
    }
    // A stream that broke off reads like one that ended.
    RETURN_IF_ERROR(caller.Check());
    added =
        store_->Add(settings.name, model, report, judge_.context(), highest);
  } while (absl::IsAborted(added.status()));
  v1::ModelInfo& stored = *response.mutable_model();
  ASSIGN_OR_RETURN(stored, std::move(added));
  {
    const std::scoped_lock lock(mutex_);
    unloaded_.erase(settings.name);
    // Its files may be what another version was missing.
    damage_.clear();
  }
  Log(LogLevel::kInfo, "model_stored",
      {{"model", stored.name()},
       {"version", stored.version()},
       {"digest", stored.digest()},
       {"bytes", stored.size_bytes()}});
  return response;
}

absl::StatusOr<int64_t> Engine::CheckCompatible(const std::string& name,
                                                const v1::Report& next,
                                                const Caller& caller) {
  ASSIGN_OR_RETURN(const std::vector<v1::ModelInfo> versions, VersionsOf(name));
  if (versions.empty()) return 0;
  const v1::ModelInfo& last = versions.back();
  ASSIGN_OR_RETURN(const auto report, ReportOn(last, caller));
  const v1::ModelDiff diff = Compare(*report, next);
  if (diff.compatible()) return last.version();
  return absl::FailedPreconditionError(
      absl::StrFormat("a client of version %d would break: %s", last.version(),
                      ListBreaks(diff)));
}

absl::StatusOr<RunOutput> Engine::Run(const StagedModel& model,
                                      const RunSettings& settings,
                                      const Request& request,
                                      const Caller& caller) {
  if (judge_.has_policy()) {
    ASSIGN_OR_RETURN(const v1::Report report, Validate(model, {}, caller));
    if (!IsAdmitted(report)) return RefuseInvalidModel(report);
  }
  const ModelSource source = model.source();
  absl::StatusOr<RunOutput> output = metrics_.RecordInference(
      {}, [&] { return pool_.Run(source, settings, request, caller); });
  pool_.Unload(source.id);
  return output;
}

absl::StatusOr<v1::ModelInfo> Engine::Find(const v1::ModelRef& model) const {
  RETURN_IF_ERROR(CheckReference(model.name(), model.version()));
  return store_->Find(model.name(), model.version());
}

absl::StatusOr<RunOutput> Engine::Run(const v1::ModelInfo& model,
                                      const RunSettings& settings,
                                      const Request& request,
                                      const Caller& caller) {
  return metrics_.RecordInference(model, [&]() -> absl::StatusOr<RunOutput> {
    RETURN_IF_ERROR(CheckServed(model, caller));
    return pool_.Run(SourceOf(model), settings, request, caller);
  });
}

absl::StatusOr<std::shared_ptr<const v1::Report>> Engine::ReportOn(
    const v1::ModelInfo& model, const Caller& caller) {
  return judge_.ReportOn(model, SourceOf(model), caller);
}

absl::Status Engine::CheckServed(const v1::ModelInfo& model,
                                 const Caller& caller) {
  {
    const std::scoped_lock lock(mutex_);
    if (unloaded_.contains(model.name()))
      return NotReady(model, "it was unloaded");
    if (!damage_.empty() && damage_.contains(IdOf(model)))
      return damage_[IdOf(model)];
  }
  // Any other model was let in by its upload.
  if (!is_repository_) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto report, ReportOn(model, caller));
  if (IsAdmitted(*report)) return absl::OkStatus();
  return NotReady(model, RefuseInvalidModel(*report).message());
}

absl::Status Engine::CheckReady(const v1::ModelInfo& model,
                                const Caller& caller) {
  const auto report = ReportOn(model, caller);
  if (IsLasting(report.status()))
    return NotReady(model, report.status().message());
  RETURN_IF_ERROR(report.status());
  const absl::Status served = CheckServed(model, caller);
  if (absl::IsDataLoss(served)) return NotReady(model, served.message());
  RETURN_IF_ERROR(served);
  RETURN_IF_ERROR(pool_.CheckQuarantine(IdOf(model)));
  ASSIGN_OR_RETURN(const BackendKind backend, ChooseBackend("", devices()));
  for (const v1::BackendVerdict& verdict : (*report)->backends()) {
    if (verdict.name() != BackendName(backend)) continue;
    if (verdict.runnable()) return absl::OkStatus();
    return NotReady(model, absl::StrJoin(verdict.reasons(), "; "));
  }
  return NotReady(model, RefuseInvalidModel(**report).message());
}

absl::StatusOr<std::vector<ModelState>> Engine::Index(const Caller& caller) {
  ASSIGN_OR_RETURN(std::vector<v1::ModelInfo> models, VersionsOf(""));
  std::vector<ModelState> states;
  for (v1::ModelInfo& model : models) {
    absl::Status readiness = CheckReady(model, caller);
    RETURN_IF_ERROR(caller.Check());
    if (absl::IsNotFound(readiness)) continue;
    states.push_back({std::move(model), std::move(readiness)});
  }
  return states;
}

absl::Status Engine::Load(const std::string& name, const Caller& caller) {
  RETURN_IF_ERROR(CheckReference(name, 0));
  const auto before = VersionsOf(name).value_or(std::vector<v1::ModelInfo>());
  RETURN_IF_ERROR(store_->Refresh());
  for (const v1::ModelInfo& old : before) {
    const absl::StatusOr<v1::ModelInfo> now = store_->Find(name, old.version());
    if (!now.ok() || now->digest() != old.digest() ||
        !pool_.CheckQuarantine(IdOf(old)).ok()) {
      Forget(old);
    }
    const std::scoped_lock lock(mutex_);
    damage_.erase(IdOf(old));
  }
  ASSIGN_OR_RETURN(const v1::ModelInfo model, store_->Find(name, 0));
  SetUnloaded(name, false);
  RETURN_IF_ERROR(CheckReady(model, caller));
  RETURN_IF_ERROR(pool_.Load(SourceOf(model), "", caller));
  Log(LogLevel::kInfo, "model_loaded",
      {{"model", name}, {"version", model.version()}});
  return absl::OkStatus();
}

absl::Status Engine::Unload(const std::string& name) {
  RETURN_IF_ERROR(CheckReference(name, 0));
  RETURN_IF_ERROR(store_->Find(name, 0).status());
  ASSIGN_OR_RETURN(const std::vector<v1::ModelInfo> versions, VersionsOf(name));
  SetUnloaded(name, true);
  for (const v1::ModelInfo& model : versions) Forget(model);
  Log(LogLevel::kInfo, "model_unloaded", {{"model", name}});
  return absl::OkStatus();
}

absl::StatusOr<v1::GetModelResponse> Engine::Get(
    const v1::GetModelRequest& request, const Caller& caller) {
  v1::GetModelResponse response;
  v1::ModelInfo& model = *response.mutable_model();
  ASSIGN_OR_RETURN(model, Find(request.model()));
  ASSIGN_OR_RETURN(const auto report, ReportOn(model, caller));
  *response.mutable_report() = *report;
  if (model.format().empty()) model.set_format(report->format());
  return response;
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
  RETURN_IF_ERROR(store_->CheckWritable());
  ASSIGN_OR_RETURN(std::vector<int64_t> versions,
                   store_->Delete(name, version));
  v1::ModelInfo model;
  model.set_name(name);
  for (const int64_t deleted : versions) {
    Log(LogLevel::kInfo, "model_deleted",
        {{"model", name}, {"version", deleted}});
    model.set_version(deleted);
    metrics_.Forget(model);
    Forget(model);
  }
  return versions;
}

std::string Engine::IdOf(const v1::ModelInfo& model) const {
  std::string id = absl::StrCat(model.name(), "/", model.version());
  // Only in a repository can a version's files be replaced.
  if (is_repository_) absl::StrAppend(&id, "@", model.digest());
  return id;
}

ModelSource Engine::SourceOf(const v1::ModelInfo& model) {
  const auto open = [this, &model] {
    absl::StatusOr<std::vector<OpenFile>> files = store_->OpenFiles(model);
    if (absl::IsDataLoss(files.status())) {
      const std::scoped_lock lock(mutex_);
      damage_[IdOf(model)] = files.status();
    }
    return files;
  };
  return {IdOf(model), open, model.size_bytes()};
}

void Engine::Forget(const v1::ModelInfo& model) {
  pool_.Unload(IdOf(model));
  // What its requests took in this process goes back too.
  malloc_trim(0);
}

void Engine::SetUnloaded(const std::string& name, bool unloaded) {
  const std::scoped_lock lock(mutex_);
  if (unloaded) {
    unloaded_.insert(name);
  } else {
    unloaded_.erase(name);
  }
}

}  // namespace assay
