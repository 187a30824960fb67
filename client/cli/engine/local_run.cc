#include "client/cli/engine/local_run.h"

#include <utility>

#include "backends/catalog.h"
#include "backends/pool/refusal.h"
#include "backends/pool/wire.h"
#include "backends/runtime/program.h"
#include "base/status_macros.h"
#include "client/cli/io/files.h"
#include "client/library/messages.h"
#include "validator/passes/request_checks.h"

namespace assay::cli {

absl::StatusOr<std::shared_ptr<const ValidatedModel>> LoadModel(
    const std::string& path, const Limits& limits) {
  ASSIGN_OR_RETURN(ModelFiles files, OpenModel(path, limits));
  Validation validation = Validate(std::move(files), {.limits = limits});
  if (validation.model != nullptr) return std::move(validation.model);
  return RefuseInvalidModel(validation.report);
}

absl::StatusOr<LocalRun> LocalRun::Prepare(
    std::shared_ptr<const ValidatedModel> model,
    const client::RunRequest& request, const Limits& limits, int threads) {
  LocalRun run;
  for (const client::Tensor& input : request.inputs) {
    const ByteSpan bytes = AsBytes(input.data);
    run.input_data_.insert(run.input_data_.end(), bytes.begin(), bytes.end());
  }
  RETURN_IF_ERROR(CheckInputBytes(std::ssize(run.input_data_), limits));
  ASSIGN_OR_RETURN(run.request_,
                   ToRequest(client::OptionsOf(request), run.input_data_));
  ASSIGN_OR_RETURN(BackendChain backends, OpenBackends(request.backend));
  ASSIGN_OR_RETURN(
      std::shared_ptr<const Program> program,
      Program::Compile(std::move(model), std::move(backends), limits));
  run.session_ = std::make_unique<Session>(std::move(program), threads);
  return run;
}

}  // namespace assay::cli
