#include "server/oip/handlers.h"

#include <cstdint>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/oip/descriptions.h"
#include "server/oip/infer.h"
#include "server/oip/sent_files.h"
#include "server/oip/shared_regions.h"

namespace assay::oip {
namespace {

// KServe's clients have the model's name where Triton's have the repository's.
template <typename Message>
const std::string& ModelNameOf(const Message& request) {
  return request.model_name().empty() ? request.repository_name()
                                      : request.model_name();
}

}  // namespace

Handlers::Handlers(Engine& engine, bool allow_shared_memory)
    : engine_(engine),
      regions_(std::make_unique<SharedRegions>(allow_shared_memory,
                                               engine.limits())) {}

Handlers::~Handlers() = default;

absl::StatusOr<inference::ServerMetadataResponse> Handlers::ServerMetadata(
    const inference::ServerMetadataRequest&, const Caller&) {
  inference::ServerMetadataResponse response;
  response.set_name("assay");
  response.set_version(ASSAY_VERSION);
  for (const char* extension :
       {"binary_tensor_data", "model_configuration", "model_repository",
        "parameters", "sequence", "statistics"})
    response.add_extensions(extension);
  if (regions_->is_allowed()) response.add_extensions("system_shared_memory");
  return response;
}

absl::StatusOr<inference::ModelReadyResponse> Handlers::ModelReady(
    const inference::ModelReadyRequest& request, const Caller& caller) {
  ASSIGN_OR_RETURN(const v1::ModelInfo model,
                   Find(request.name(), request.version()));
  if (!engine_.admission().is_open())
    return absl::FailedPreconditionError("the server is stopping");
  RETURN_IF_ERROR(engine_.CheckReady(model, caller));
  inference::ModelReadyResponse response;
  response.set_ready(true);
  return response;
}

absl::StatusOr<inference::ModelMetadataResponse> Handlers::ModelMetadata(
    const inference::ModelMetadataRequest& request, const Caller& caller) {
  ASSIGN_OR_RETURN(const v1::ModelInfo model,
                   Find(request.name(), request.version()));
  ASSIGN_OR_RETURN(const auto report, ValidReportOn(model, caller));
  ASSIGN_OR_RETURN(const auto versions, engine_.VersionsOf(model.name()));
  inference::ModelMetadataResponse response = MetadataOf(model, *report);
  for (const v1::ModelInfo& stored : versions)
    response.add_versions(absl::StrCat(stored.version()));
  return response;
}

absl::StatusOr<inference::ModelConfigResponse> Handlers::ModelConfig(
    const inference::ModelConfigRequest& request, const Caller& caller) {
  ASSIGN_OR_RETURN(const v1::ModelInfo model,
                   Find(request.name(), request.version()));
  ASSIGN_OR_RETURN(const auto report, ValidReportOn(model, caller));
  inference::ModelConfigResponse response;
  *response.mutable_config() = ConfigOf(model, *report, engine_.limits());
  return response;
}

absl::StatusOr<inference::ModelStatisticsResponse> Handlers::ModelStatistics(
    const inference::ModelStatisticsRequest& request, const Caller&) {
  std::vector<v1::ModelInfo> models;
  if (!request.name().empty()) {
    ASSIGN_OR_RETURN(models.emplace_back(),
                     Find(request.name(), request.version()));
  }
  if (request.name().empty() || request.version().empty()) {
    ASSIGN_OR_RETURN(models, engine_.VersionsOf(request.name()));
  }
  inference::ModelStatisticsResponse response;
  for (const v1::ModelInfo& model : models)
    *response.add_model_stats() =
        ToMessage(model, engine_.metrics().StatisticsOf(model));
  return response;
}

absl::StatusOr<inference::ModelInferResponse> Handlers::ModelInfer(
    const inference::ModelInferRequest& request, const Caller& caller) {
  ASSIGN_OR_RETURN(const v1::ModelInfo model,
                   Find(request.model_name(), request.model_version()));
  return Infer(engine_, *regions_, model, request, caller);
}

absl::StatusOr<inference::RepositoryIndexResponse> Handlers::RepositoryIndex(
    const inference::RepositoryIndexRequest& request, const Caller& caller) {
  ASSIGN_OR_RETURN(const std::vector<ModelState> states, engine_.Index(caller));
  inference::RepositoryIndexResponse response;
  for (const auto& [model, readiness] : states) {
    if (request.ready() && !readiness.ok()) continue;
    auto& entry = *response.add_models();
    entry.set_name(model.name());
    entry.set_version(absl::StrCat(model.version()));
    entry.set_state(readiness.ok() ? "READY" : "UNAVAILABLE");
    entry.set_reason(ToUtf8(std::string(readiness.message())));
  }
  return response;
}

absl::StatusOr<inference::RepositoryModelLoadResponse>
Handlers::RepositoryModelLoad(
    const inference::RepositoryModelLoadRequest& request,
    const Caller& caller) {
  const std::string& name = ModelNameOf(request);
  RETURN_IF_ERROR(UploadSentFiles(engine_, name, request, caller));
  RETURN_IF_ERROR(engine_.Load(name, caller));
  inference::RepositoryModelLoadResponse response;
  response.set_model_name(name);
  response.set_is_loaded(true);
  return response;
}

absl::StatusOr<inference::RepositoryModelUnloadResponse>
Handlers::RepositoryModelUnload(
    const inference::RepositoryModelUnloadRequest& request, const Caller&) {
  RETURN_IF_ERROR(engine_.Unload(ModelNameOf(request)));
  inference::RepositoryModelUnloadResponse response;
  response.set_model_name(ModelNameOf(request));
  response.set_is_unloaded(true);
  return response;
}

absl::StatusOr<inference::SystemSharedMemoryRegisterResponse>
Handlers::SystemSharedMemoryRegister(
    const inference::SystemSharedMemoryRegisterRequest& request,
    const Caller& caller) {
  RETURN_IF_ERROR(regions_->Register(caller.identity, request));
  return inference::SystemSharedMemoryRegisterResponse();
}

absl::StatusOr<inference::SystemSharedMemoryUnregisterResponse>
Handlers::SystemSharedMemoryUnregister(
    const inference::SystemSharedMemoryUnregisterRequest& request,
    const Caller& caller) {
  regions_->Unregister(caller.identity, request.name());
  return inference::SystemSharedMemoryUnregisterResponse();
}

absl::StatusOr<inference::SystemSharedMemoryStatusResponse>
Handlers::SystemSharedMemoryStatus(
    const inference::SystemSharedMemoryStatusRequest& request,
    const Caller& caller) {
  return regions_->Describe(caller.identity, request.name());
}

absl::StatusOr<std::shared_ptr<const v1::Report>> Handlers::ValidReportOn(
    const v1::ModelInfo& model, const Caller& caller) {
  ASSIGN_OR_RETURN(auto report, engine_.ReportOn(model, caller));
  if (!report->valid()) RETURN_IF_ERROR(engine_.CheckReady(model, caller));
  return report;
}

absl::StatusOr<v1::ModelInfo> Handlers::Find(const std::string& name,
                                             const std::string& version) const {
  ASSIGN_OR_RETURN(const v1::ModelRef model, ParseReference(name, version));
  return engine_.Find(model);
}

absl::StatusOr<v1::ModelRef> ParseReference(const std::string& name,
                                            const std::string& version) {
  int64_t number = 0;
  if (!version.empty() && (!absl::SimpleAtoi(version, &number) || number < 1)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the version %s is not a positive integer", Quote(version)));
  }
  v1::ModelRef model;
  model.set_name(name);
  model.set_version(number);
  return model;
}

}  // namespace assay::oip
