#ifndef ASSAY_CLIENT_CLI_ENGINE_LOCAL_RUN_H_
#define ASSAY_CLIENT_CLI_ENGINE_LOCAL_RUN_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "assay/client.h"
#include "backends/runtime/session.h"
#include "validator/ir/limits.h"
#include "validator/validated_model.h"

// The steps of a run in this process.

namespace assay::cli {

// The refusal of an invalid model carries its report.
absl::StatusOr<std::shared_ptr<const ValidatedModel>> LoadModel(
    const std::string& path, const Limits& limits);

// A compiled model with one request, which it can run any number of times.
class LocalRun {
 public:
  static absl::StatusOr<LocalRun> Prepare(
      std::shared_ptr<const ValidatedModel> model,
      const client::RunRequest& request, const Limits& limits, int threads);

  absl::StatusOr<RunResult> Run() { return session_->Run(request_); }
  void SetProfile(Profile* profile) { session_->SetProfile(profile); }

 private:
  LocalRun() = default;

  // What `request_` points into.
  std::vector<std::byte> input_data_;
  Request request_;
  std::unique_ptr<Session> session_;
};

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_ENGINE_LOCAL_RUN_H_
