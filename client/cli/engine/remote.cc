#include "client/cli/engine/remote.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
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

// gRPC says little more of a TLS mismatch than that the connection ended.
const char* TlsHint(absl::string_view cause,
                    const std::optional<client::TlsOptions>& tls) {
  const auto says = [&](const char* words) {
    return absl::StrContains(absl::AsciiStrToLower(cause), words);
  };
  if (says("handshake") || says("peer name")) {
    return "\nCheck that it uses TLS, and that its certificate is for this "
           "name and signed by --tls-ca.";
  }
  if (!says("closed") && !says("reset") && !says("broken pipe")) return "";
  return tls ? "\nIf it uses mutual TLS, it needs a --tls-cert and --tls-key "
               "that it trusts."
             : "\nIf it uses TLS, add --tls or --tls-ca.";
}

class RemoteEngine final : public Engine {
 public:
  explicit RemoteEngine(client::Client client) : client_(std::move(client)) {}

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

std::unique_ptr<Engine> MakeRemoteEngine(client::Client client) {
  return std::make_unique<RemoteEngine>(std::move(client));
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

// No stored name has a "/", so a mistyped path is reported as a missing file.
bool MeansFile(const std::string& model) {
  return IsFile(model) || model.find('/') != std::string::npos;
}

absl::Status ExplainNoAccess(const absl::Status& status,
                             const std::string& address,
                             const client::ConnectionOptions& connection) {
  if (address.empty()) return status;
  const std::string server = "the server at " + Quote(address);
  if (absl::IsUnavailable(status)) {
    return Failure(absl::StrCat(server, " is unavailable: ", status.message(),
                                TlsHint(status.message(), connection.tls)));
  }
  if (absl::IsUnauthenticated(status) && connection.token.empty()) {
    return Failure(server +
                   " needs a token: give --token-file, or set ASSAY_TOKEN");
  }
  return status;
}

}  // namespace assay::cli
