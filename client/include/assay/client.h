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

// Each field holds the text of a PEM file.
struct TlsOptions {
  // Who may have signed the server's certificate. Empty for the system's list.
  std::string authorities;
  // Both or neither: who the client is, for mutual TLS.
  std::string certificate_chain;
  std::string private_key;
};

struct ConnectionOptions {
  // Unset for plain text.
  std::optional<TlsOptions> tls;
  // A bearer token for each call. Without TLS, it travels in the clear.
  std::string token;
};

struct Connection;

// A connection to an Assay server. Thread-safe; copies share the connection.
// A call fails with the server's status, or UNAVAILABLE if there is no server.
//
// A call that a stopping replica turns away is made again, within its timeout.
// So is one whose connection fails, unless it stores or deletes a model.
class Client {
 public:
  // Connects to "HOST:PORT" on the first call. Calls take turns among the
  // host's addresses.
  explicit Client(const std::string& address);
  Client(const std::string& address, const ConnectionOptions& options);
  // For other settings. The server then cuts the report in a refusal to what
  // gRPC accepts by default; Validate() has all of it.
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

  // Stores the next version of `name`. A model that is invalid, or that the
  // server's policy refuses, is INVALID_ARGUMENT: see ReportOf().
  absl::StatusOr<v1::UploadResponse> Upload(const std::string& name,
                                            std::span<const File> files,
                                            const CallOptions& call = {}) const;
  // Upload(), but FAILED_PRECONDITION if a client of the name's highest version
  // would break.
  absl::StatusOr<v1::UploadResponse> UploadIfCompatible(
      const std::string& name, std::span<const File> files,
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

// The report that came with the refusal of a model, if any did.
std::optional<v1::Report> ReportOf(const absl::Status& status);

}  // namespace assay::client

#endif  // ASSAY_CLIENT_H_
