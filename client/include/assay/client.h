#ifndef ASSAY_CLIENT_H_
#define ASSAY_CLIENT_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/tensor.h"
#include "assay/v1/service.pb.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace assay::client {

// One of a model's files. The first is the model, and the rest are files that
// it names. The contents must last until the call returns.
struct File {
  std::string name;
  std::string_view contents;
};

struct RunRequest {
  // "auto" or empty, "cpu", "opencl" or "reference".
  std::string backend;
  // Empty for the main graph.
  std::string signature;
  // Those without a name fill, in order, the inputs that no name took.
  std::vector<Tensor> inputs;
  // Names of the outputs wanted. Empty for all.
  std::vector<std::string> outputs;
};

struct RunResult {
  std::vector<Tensor> outputs;
  std::vector<v1::Placement> placement;
};

struct CallOptions {
  std::optional<std::chrono::milliseconds> timeout;
  // Called on the caller's thread after each piece of a file is sent.
  std::function<void(int64_t sent_bytes, int64_t total_bytes)> on_progress;
};

struct Connection;

// A connection to an Assay server. Thread-safe; copies share the connection.
// A call fails with the server's status, or UNAVAILABLE if there is no server.
class Client {
 public:
  // Connects in plain text to "HOST:PORT", on the first call.
  explicit Client(const std::string& address);
  // For credentials or load balancing. The server then cuts the report in a
  // refusal to what gRPC accepts by default; Validate() has all of it.
  explicit Client(std::shared_ptr<grpc::Channel> channel);

  // Stores nothing. An invalid model is an OK result whose report says so.
  absl::StatusOr<v1::Report> Validate(std::span<const File> files,
                                      const v1::ValidateOptions& options = {},
                                      const CallOptions& call = {}) const;

  // Validate() with a trial run, on `inputs` and on seeded values for the rest.
  // Replaces the inputs in `options.trial()`.
  absl::StatusOr<v1::Report> Trial(std::span<const File> files,
                                   std::span<const Tensor> inputs,
                                   const v1::ValidateOptions& options = {},
                                   const CallOptions& call = {}) const;

  // Stores the next version of `name`. An invalid model is INVALID_ARGUMENT:
  // see ReportOf().
  absl::StatusOr<v1::UploadResponse> Upload(const std::string& name,
                                            std::span<const File> files,
                                            const CallOptions& call = {}) const;

  // Runs a stored model.
  absl::StatusOr<RunResult> Run(const v1::ModelRef& model,
                                const RunRequest& request,
                                const CallOptions& call = {}) const;
  // Runs a model that the server does not keep.
  absl::StatusOr<RunResult> Run(std::span<const File> files,
                                const RunRequest& request,
                                const CallOptions& call = {}) const;

  absl::StatusOr<v1::GetModelResponse> GetModel(
      const v1::ModelRef& model, const CallOptions& call = {}) const;

  // Every version of `name`, or of all models if it is empty. The timeout
  // applies to each page.
  absl::StatusOr<std::vector<v1::ModelInfo>> ListModels(
      const std::string& name = "", const CallOptions& call = {}) const;

  // A `version` of 0 deletes every version.
  absl::StatusOr<v1::DeleteModelResponse> DeleteModel(
      const std::string& name, int64_t version,
      const CallOptions& call = {}) const;

  absl::StatusOr<std::vector<v1::Device>> ListDevices(
      const CallOptions& call = {}) const;

 private:
  std::shared_ptr<const Connection> connection_;
};

// The report that came with the refusal of an invalid model, if any did.
std::optional<v1::Report> ReportOf(const absl::Status& status);

}  // namespace assay::client

#endif  // ASSAY_CLIENT_H_
