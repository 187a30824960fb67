// The commands that work on a server's stored models.

#include <google/protobuf/util/time_util.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "assay/client.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "client/cli/engine/remote.h"
#include "client/cli/io/files.h"
#include "client/cli/io/progress_bar.h"
#include "validator/report/render_report.h"

namespace assay::cli {
namespace {

std::string Label(const std::string& name, int64_t version) {
  return absl::StrCat(Escape(name), ":", version);
}

std::string Describe(const v1::ModelInfo& model) {
  return absl::StrFormat("%s (%s, %s)", Label(model.name(), model.version()),
                         HumanBytes(model.size_bytes()), model.digest());
}

std::string CreationTime(const v1::ModelInfo& model) {
  google::protobuf::Timestamp time = model.create_time();
  time.clear_nanos();
  return google::protobuf::util::TimeUtil::ToString(time);
}

}  // namespace

Outcome PushCommand(const PushFlags& flags, const CommonFlags& common) {
  ASSIGN_OR_RETURN(const ModelFiles files, OpenModel(flags.file));
  const auto upload = flags.if_compatible ? &client::Client::UploadIfCompatible
                                          : &client::Client::Upload;
  ASSIGN_OR_RETURN(
      const v1::UploadResponse response,
      (Connect(common).*upload)(ToUtf8(flags.name), ForUpload(files),
                                ProgressBar().Attach()));
  if (common.format == Format::kJson) {
    PrintJson(response);
  } else {
    Print(absl::StrCat(RenderFindings(response.report(), PaletteFor(stdout)),
                       "stored ", Describe(response.model()), "\n"));
  }
  return ExitStatus::kSuccess;
}

Outcome ListCommand(const ModelsFlags& flags, const CommonFlags& common) {
  constexpr size_t kShortDigest = sizeof("sha256:") - 1 + 12;
  ASSIGN_OR_RETURN(const std::vector<v1::ModelInfo> models,
                   Connect(common).ListModels(ToUtf8(flags.model)));
  if (common.format == Format::kJson) {
    for (const v1::ModelInfo& model : models) PrintJson(model);
    return ExitStatus::kSuccess;
  }
  TextRows rows = {{"NAME", "VERSION", "FORMAT", "SIZE", "CREATED", "DIGEST"}};
  for (const v1::ModelInfo& model : models) {
    rows.push_back({Escape(model.name()), absl::StrCat(model.version()),
                    model.format(), HumanBytes(model.size_bytes()),
                    CreationTime(model),
                    model.digest().substr(0, kShortDigest)});
  }
  PrintTable(rows);
  return ExitStatus::kSuccess;
}

Outcome ShowCommand(const ModelsFlags& flags, const CommonFlags& common) {
  ASSIGN_OR_RETURN(const v1::ModelRef model, ParseModelRef(flags.model));
  ASSIGN_OR_RETURN(v1::GetModelResponse response,
                   Connect(common).GetModel(model));
  if (common.format == Format::kJson) {
    PrintJson(response);
    return ExitStatus::kSuccess;
  }
  const v1::ModelInfo& info = response.model();
  response.mutable_report()->set_file(Label(info.name(), info.version()));
  Print(absl::StrCat(RenderReport(response.report(), PaletteFor(stdout)),
                     "stored ", CreationTime(info), " as ", info.digest(),
                     "\n"));
  return ExitStatus::kSuccess;
}

Outcome DeleteCommand(const ModelsFlags& flags, const CommonFlags& common) {
  ASSIGN_OR_RETURN(const v1::ModelRef model, ParseModelRef(flags.model));
  ASSIGN_OR_RETURN(const v1::DeleteModelResponse response,
                   Connect(common).DeleteModel(model.name(), model.version()));
  if (common.format == Format::kJson) {
    PrintJson(response);
    return ExitStatus::kSuccess;
  }
  for (const int64_t version : response.versions()) {
    Print(absl::StrCat("deleted ", Label(model.name(), version), "\n"));
  }
  return ExitStatus::kSuccess;
}

}  // namespace assay::cli
