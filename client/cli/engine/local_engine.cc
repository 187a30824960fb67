#include <utility>

#include "backends/catalog.h"
#include "backends/pool/wire.h"
#include "backends/trial/trial.h"
#include "backends/trial/trial_report.h"
#include "base/status_macros.h"
#include "client/cli/engine/engine.h"
#include "client/cli/engine/local_run.h"
#include "client/cli/io/files.h"
#include "client/library/messages.h"

namespace assay::cli {
namespace {

class LocalEngine final : public Engine {
 public:
  LocalEngine(const Limits& limits, int threads)
      : limits_(limits), threads_(threads) {}

  absl::StatusOr<v1::Report> Validate(
      const std::string& path, const v1::ValidateOptions& options,
      std::span<const client::Tensor> inputs) override {
    ASSIGN_OR_RETURN(const ValidateOptions parsed,
                     ToValidateOptions(options, limits_));
    ASSIGN_OR_RETURN(const ModelFiles files, OpenModel(path, limits_));
    Validation validation = Assess(files, parsed);
    if (options.has_trial() && validation.model != nullptr)
      RETURN_IF_ERROR(RunTrials(options.trial(), inputs, validation));
    return std::move(validation.report);
  }

  absl::StatusOr<client::RunResult> Run(
      const std::string& model, const client::RunRequest& request) override {
    ASSIGN_OR_RETURN(auto loaded, LoadModel(model, limits_));
    ASSIGN_OR_RETURN(LocalRun run, LocalRun::Prepare(std::move(loaded), request,
                                                     limits_, threads_));
    ASSIGN_OR_RETURN(const RunResult result, run.Run());
    std::string data;
    for (const TensorData& output : result.outputs) {
      data += AsText(output.bytes);
    }
    return client::ResultOf(Summarize(result), data);
  }

  absl::StatusOr<std::vector<v1::Device>> ListDevices() override {
    std::vector<v1::Device> devices;
    for (const DeviceInfo& device : assay::ListDevices()) {
      devices.push_back(ToMessage(device));
    }
    return devices;
  }

 private:
  absl::Status RunTrials(v1::TrialOptions options,
                         std::span<const client::Tensor> inputs,
                         Validation& validation) const {
    client::SetInputs(inputs, options);
    std::string data;
    for (const client::Tensor& input : inputs) data += input.data;
    ASSIGN_OR_RETURN(const Request supplied, ToRequest(options, AsBytes(data)));
    ASSIGN_OR_RETURN(Trial trial, Trial::Prepare(*validation.model, supplied,
                                                 options.seconds(), limits_));
    return AddTrials(
        assay::ListDevices(),
        [&](BackendKind backend, const DeviceInfo& device) {
          return trial.Run(OpenBackends(backend, device.index));
        },
        validation.report);
  }

  Limits limits_;
  int threads_;
};

}  // namespace

std::unique_ptr<Engine> MakeLocalEngine(const Limits& limits, int threads) {
  return std::make_unique<LocalEngine>(limits, threads);
}

}  // namespace assay::cli
