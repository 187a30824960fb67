#ifndef ASSAY_SERVER_OIP_HANDLERS_H_
#define ASSAY_SERVER_OIP_HANDLERS_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "inference/inference.pb.h"
#include "server/engine.h"

namespace assay::oip {

class SharedRegions;

// The Open Inference Protocol's calls, apart from any transport: one method for
// each unary RPC of that name. A transport calls them inside HandleCall(), and
// all transports share one object. Thread-safe.
class Handlers {
 public:
  // `engine` must outlive it.
  Handlers(Engine& engine, bool allow_shared_memory);
  ~Handlers();

  Engine& engine() { return engine_; }

  absl::StatusOr<inference::ServerMetadataResponse> ServerMetadata(
      const inference::ServerMetadataRequest& request, const Caller& caller);
  // NOT_FOUND for a model that is not stored, and FAILED_PRECONDITION, with
  // the reason, for one that is not ready. So `ready` is true in any response.
  absl::StatusOr<inference::ModelReadyResponse> ModelReady(
      const inference::ModelReadyRequest& request, const Caller& caller);
  absl::StatusOr<inference::ModelMetadataResponse> ModelMetadata(
      const inference::ModelMetadataRequest& request, const Caller& caller);
  absl::StatusOr<inference::ModelConfigResponse> ModelConfig(
      const inference::ModelConfigRequest& request, const Caller& caller);
  absl::StatusOr<inference::ModelStatisticsResponse> ModelStatistics(
      const inference::ModelStatisticsRequest& request, const Caller& caller);

  // An output that went to shared memory has the parameters that sent it
  // there, and an empty entry in raw_output_contents.
  absl::StatusOr<inference::ModelInferResponse> ModelInfer(
      const inference::ModelInferRequest& request, const Caller& caller);

  absl::StatusOr<inference::RepositoryIndexResponse> RepositoryIndex(
      const inference::RepositoryIndexRequest& request, const Caller& caller);
  absl::StatusOr<inference::RepositoryModelLoadResponse> RepositoryModelLoad(
      const inference::RepositoryModelLoadRequest& request,
      const Caller& caller);
  absl::StatusOr<inference::RepositoryModelUnloadResponse>
  RepositoryModelUnload(const inference::RepositoryModelUnloadRequest& request,
                        const Caller& caller);

  absl::StatusOr<inference::SystemSharedMemoryRegisterResponse>
  SystemSharedMemoryRegister(
      const inference::SystemSharedMemoryRegisterRequest& request,
      const Caller& caller);
  absl::StatusOr<inference::SystemSharedMemoryUnregisterResponse>
  SystemSharedMemoryUnregister(
      const inference::SystemSharedMemoryUnregisterRequest& request,
      const Caller& caller);
  absl::StatusOr<inference::SystemSharedMemoryStatusResponse>
  SystemSharedMemoryStatus(
      const inference::SystemSharedMemoryStatusRequest& request,
      const Caller& caller);

 private:
  // Also refuses a model of a repository that is invalid.
  absl::StatusOr<std::shared_ptr<const v1::Report>> ValidReportOn(
      const v1::ModelInfo& model, const Caller& caller);
  absl::StatusOr<v1::ModelInfo> Find(const std::string& name,
                                     const std::string& version) const;

  Engine& engine_;
  const std::unique_ptr<SharedRegions> regions_;
};

// An empty `version` is the highest.
absl::StatusOr<v1::ModelRef> ParseReference(const std::string& name,
                                            const std::string& version);

}  // namespace assay::oip

#endif  // ASSAY_SERVER_OIP_HANDLERS_H_
