#ifndef ASSAY_CLIENT_CLI_ENGINE_ENGINE_H_
#define ASSAY_CLIENT_CLI_ENGINE_ENGINE_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/client.h"
#include "validator/ir/limits.h"

namespace assay::cli {

// The work that gives the same results in this process and on a server.
class Engine {
 public:
  virtual ~Engine() = default;

  // `inputs` are for the trial, if `options` ask for one.
  virtual absl::StatusOr<v1::Report> Validate(
      const std::string& path, const v1::ValidateOptions& options,
      std::span<const client::Tensor> inputs) = 0;

  // `model` is a file or, on a server, also a stored "NAME[:VERSION]". The
  // refusal of an invalid model carries its report: see client::ReportOf().
  virtual absl::StatusOr<client::RunResult> Run(
      const std::string& model, const client::RunRequest& request) = 0;

  virtual absl::StatusOr<std::vector<v1::Device>> ListDevices() = 0;
};

std::unique_ptr<Engine> MakeLocalEngine(const Limits& limits, int threads);
std::unique_ptr<Engine> MakeRemoteEngine(client::Client client);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_ENGINE_ENGINE_H_
