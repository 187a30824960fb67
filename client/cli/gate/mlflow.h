#ifndef ASSAY_CLIENT_CLI_GATE_MLFLOW_H_
#define ASSAY_CLIENT_CLI_GATE_MLFLOW_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/json_reader.h"
#include "remote/http_client.h"

namespace assay::cli {

struct ModelVersion {
  std::string name;
  std::string version;
  // Tells it from an earlier one of the same name and number.
  std::string created;
  // Its files are all there.
  bool is_ready = false;
  std::map<std::string, std::string> tags;
};

// MLflow's REST API on one server, and on no other. UNAVAILABLE may pass.
// Thread-safe.
class Mlflow {
 public:
  using Query = std::vector<std::pair<const char*, std::string>>;

  // With the credentials in MLflow's own environment variables.
  Mlflow(const std::string& url, std::function<bool()> is_cancelled);

  absl::StatusOr<ModelVersion> GetVersion(const std::string& name,
                                          const std::string& version) const;
  absl::Status ForEachVersion(
      absl::FunctionRef<absl::Status(const ModelVersion&)> visit) const;

  absl::Status SetTag(const ModelVersion& version, const std::string& key,
                      const std::string& value) const;
  // The version that has the alias, or 0.
  absl::StatusOr<int64_t> GetAlias(const std::string& name,
                                   const std::string& alias) const;
  absl::Status SetAlias(const ModelVersion& version,
                        const std::string& alias) const;
  absl::Status DeleteAlias(const std::string& name,
                           const std::string& alias) const;

  // In both, `path` starts at the server's root and is encoded.
  absl::StatusOr<Json> Get(const std::string& path, const Query& query) const;
  absl::Status Download(const std::string& path, const Query& query,
                        int64_t max_bytes, const ByteSink& sink) const;

 private:
  absl::StatusOr<FetchResponse> Send(const std::string& path,
                                     const Query& query,
                                     FetchRequest request) const;
  absl::Status Change(const char* method, const char* endpoint,
                      const Query& fields) const;

  const std::string url_;
  const std::function<bool()> is_cancelled_;
  const HttpClient client_;
};

// The path of an endpoint of the tracking server or the registry.
inline std::string MlflowApi(const char* endpoint) {
  return std::string("/api/2.0/mlflow/") + endpoint;
}

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_GATE_MLFLOW_H_
