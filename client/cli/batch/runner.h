#ifndef ASSAY_CLIENT_CLI_BATCH_RUNNER_H_
#define ASSAY_CLIENT_CLI_BATCH_RUNNER_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/client.h"
#include "client/cli/commands/flags.h"

namespace assay::cli {

// One model, ready to run many samples at a time. Thread-safe.
class Runner {
 public:
  // On a pool of this process's own, or on `common.server`.
  static absl::StatusOr<std::unique_ptr<Runner>> Open(
      const RequestFlags& flags, const CommonFlags& common);
  virtual ~Runner() = default;

  // As in ModelInfo.
  const std::string& digest() const { return digest_; }
  // How many samples at a time keep the devices busy.
  int concurrency() const { return concurrency_; }

  // Leaves out arrays that the model has no use for, and adds or drops a first
  // axis of 1 where the model needs that.
  absl::StatusOr<std::vector<client::Tensor>> Run(
      std::vector<client::Tensor> sample);

 protected:
  virtual absl::StatusOr<std::vector<client::Tensor>> RunAsItIs(
      const client::RunRequest& request) = 0;

  std::string digest_;
  int concurrency_ = 1;
  v1::Report report_;

 private:
  absl::Status Prepare(const RequestFlags& flags);

  client::RunRequest settings_;
  std::vector<v1::TensorInfo> inputs_;
};

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_BATCH_RUNNER_H_
