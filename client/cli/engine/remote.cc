#include "client/cli/engine/remote.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/engine/engine.h"
#include "client/cli/io/console.h"
#include "client/cli/io/files.h"
#include "client/cli/io/progress_bar.h"

namespace assay::cli {
namespace {

// No stored name has a "/", so a mistyped path is reported as a missing file.
bool MeansFile(const std::string& model) {
  return IsFile(model) || model.find('/') != std::string::npos;
}

class RemoteEngine final : public Engine {
 public:
  explicit RemoteEngine(const std::string& address) : client_(address) {}

  absl::StatusOr<v1::Report> Validate(
      const std::string& path, const v1::ValidateOptions& options,
      std::span<const client::Tensor> inputs) override {
    ASSIGN_OR_RETURN(const ModelFiles files, OpenModel(path));
    if (options.has_trial()) {
      return client_.Trial(ForUpload(files), inputs, options,
                           ProgressBar().Attach());
    }
    return client_.Validate(ForUpload(files), options, ProgressBar().Attach());
  }

  absl::StatusOr<client::RunResult> Run(
      const std::string& model, const client::RunRequest& request) override {
    if (!MeansFile(model)) {
      ASSIGN_OR_RETURN(const v1::ModelRef stored, ParseModelRef(model));
      return client_.Run(stored, request);
    }
    ASSIGN_OR_RETURN(const ModelFiles files, OpenModel(model));
    return client_.Run(ForUpload(files), request, ProgressBar().Attach());
  }

  absl::StatusOr<std::vector<v1::Device>> ListDevices() override {
    return client_.ListDevices();
  }

 private:
  client::Client client_;
};

}  // namespace

std::unique_ptr<Engine> MakeRemoteEngine(const std::string& address) {
  return std::make_unique<RemoteEngine>(address);
}

absl::StatusOr<v1::ModelRef> ParseModelRef(const std::string& text) {
  const size_t colon = text.rfind(':');
  int64_t version = 0;
  if (colon != std::string::npos &&
      (!absl::SimpleAtoi(text.substr(colon + 1), &version) || version < 1)) {
    return Failure(absl::StrCat(
        Quote(text), " is not NAME or NAME:VERSION with a version from 1"));
  }
  v1::ModelRef model;
  model.set_name(ToUtf8(text.substr(0, colon)));
  model.set_version(version);
  return model;
}

absl::Status NameServer(const absl::Status& status,
                        const std::string& address) {
  if (!absl::IsUnavailable(status) || address.empty()) return status;
  return absl::UnavailableError(absl::StrCat(
      "the server at ", Quote(address), " is unavailable: ", status.message()));
}

}  // namespace assay::cli
