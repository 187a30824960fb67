#include "client/cli/gate/artifacts.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "backends/pool/single_task.h"
#include "base/status_macros.h"
#include "base/temporary_folder.h"
#include "base/text.h"

namespace assay::cli {
namespace {

constexpr char kArtifactApi[] = "/api/2.0/mlflow-artifacts/artifacts";
constexpr size_t kMostEntries = 10'000;
constexpr size_t kMostModels = 16;

bool IsModel(const Path& path) {
  const std::string extension =
      absl::AsciiStrToLower(path.extension().native());
  return extension == ".onnx" || extension == ".tflite";
}

// Whoever registers a model chooses these paths, which go into URLs.
absl::Status CheckPath(const Path& path) {
  if (path.is_relative() && std::ranges::find(path, "..") == path.end())
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the path ", Quote(path.native()), " leaves the version's artifacts"));
}

// One version's files, all through the MLflow server.
class Artifacts {
 public:
  Artifacts(const Mlflow& mlflow, const ModelVersion& version)
      : mlflow_(mlflow), version_(version) {}

  absl::StatusOr<std::set<Path>> FindModels() {
    ASSIGN_OR_RETURN(const std::string uri, FindUri());
    if (absl::string_view place = uri;
        absl::ConsumePrefix(&place, "mlflow-artifacts:")) {
      // A host there is the server's own under another name, or not to be
      // asked.
      if (absl::ConsumePrefix(&place, "//"))
        place.remove_prefix(std::min(place.find('/'), place.size()));
      folder_ = std::string(absl::StripPrefix(place, "/"));
      RETURN_IF_ERROR(CheckPath(*folder_));
    }
    if (IsModel(uri)) {
      is_one_file_ = true;
      if (folder_) folder_ = folder_->parent_path();
      return std::set{Path(uri).filename()};
    }
    std::set<Path> files;
    if (folder_) RETURN_IF_ERROR(List("", files));
    std::set<Path> models;
    std::ranges::copy_if(files, std::inserter(models, models.end()), IsModel);
    if (!folder_ || files.contains("MLmodel")) {
      ASSIGN_OR_RETURN(const std::string named, OnnxFlavor());
      if (!named.empty()) models.insert(Path(named).lexically_normal());
    }
    if (folder_ && files.empty())
      return absl::UnavailableError("the version has no artifacts yet");
    return models;
  }

  absl::Status Download(const Path& path, int64_t max_bytes,
                        const ByteSink& sink) const {
    RETURN_IF_ERROR(CheckPath(path));
    if (folder_)
      return mlflow_.Download(
          absl::StrCat(kArtifactApi, "/",
                       UrlEncodePath((*folder_ / path).native())),
          {}, max_bytes, sink);
    if (is_one_file_)
      return absl::InvalidArgumentError(
          "MLflow serves no single file that it does not proxy; register its "
          "folder");
    return mlflow_.Download("/model-versions/get-artifact",
                            {{"name", version_.name},
                             {"version", version_.version},
                             {"path", path}},
                            max_bytes, sink);
  }

 private:
  absl::StatusOr<std::string> FindUri() const {
    ASSIGN_OR_RETURN(
        const Json answer,
        mlflow_.Get(MlflowApi("model-versions/get-download-uri"),
                    {{"name", version_.name}, {"version", version_.version}}));
    absl::string_view uri = answer["artifact_uri"].text;
    if (!absl::ConsumePrefix(&uri, "runs:/")) return std::string(uri);
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(uri, absl::MaxSplits('/', 1));
    ASSIGN_OR_RETURN(const Json run, mlflow_.Get(MlflowApi("runs/get"),
                                                 {{"run_id", parts.first}}));
    return absl::StrCat(run["run"]["info"]["artifact_uri"].text, "/",
                        parts.second);
  }

  absl::Status List(const Path& within, std::set<Path>& files) {
    ASSIGN_OR_RETURN(
        const Json listing,
        mlflow_.Get(kArtifactApi,
                    {{"path", std::string(absl::StripSuffix(
                                  (*folder_ / within).native(), "/"))}}));
    for (const Json& entry : listing["files"].items) {
      if (++entries_ > kMostEntries)
        return absl::ResourceExhaustedError(absl::StrCat(
            "the version has more than ", kMostEntries, " artifacts"));
      const Path path = within / Path(entry["path"].text).filename();
      if (entry["is_dir"].text != "true") {
        files.insert(path);
      } else {
        RETURN_IF_ERROR(List(path, files));
      }
    }
    return absl::OkStatus();
  }

  // Empty if the MLmodel file names none.
  absl::StatusOr<std::string> OnnxFlavor() const {
    std::string text;
    RETURN_IF_ERROR(Download("MLmodel", 1 << 20, [&](std::string_view piece) {
      text += piece;
      return absl::OkStatus();
    }));
    try {
      return YAML::Load(text)["flavors"]["onnx"]["data"].as<std::string>("");
    } catch (const YAML::Exception& error) {
      return absl::InvalidArgumentError("its MLmodel file: " +
                                        Escape(error.what()));
    }
  }

  const Mlflow& mlflow_;
  const ModelVersion& version_;
  // Where the server's artifact proxy has them, if it does.
  std::optional<Path> folder_;
  bool is_one_file_ = false;
  size_t entries_ = 0;
};

absl::StatusOr<ModelFiles> DownloadModel(const Artifacts& artifacts,
                                         const Path& model,
                                         const Limits& limits) {
  // Trouble with this machine is no verdict on the model.
  const auto ours = [](const absl::Status& status) {
    return status.ok() ? status : absl::UnavailableError(status.message());
  };
  const auto folder = TemporaryFolder::Create();
  RETURN_IF_ERROR(ours(folder.status()));
  ModelFiles files;
  int64_t room = limits.max_model_bytes;
  const auto add = [&](const std::string& name,
                       const Path& path) -> absl::StatusOr<UniqueFd> {
    ASSIGN_OR_RETURN(const auto copy, ScratchFile::Create((*folder)->path()));
    RETURN_IF_ERROR(artifacts.Download(path, room, [&](std::string_view piece) {
      room -= std::ssize(piece);
      return ours(copy->Append(piece));
    }));
    ASSIGN_OR_RETURN(Blob contents, Blob::Open(copy->path()));
    files.push_back({name, std::move(contents)});
    return OpenToRead(copy->path());
  };
  ASSIGN_OR_RETURN(UniqueFd opened, add(ToUtf8("./" + model.native()), model));
  ASSIGN_OR_RETURN(const std::vector<std::string> names,
                   AskForNamedFiles({"", std::move(opened)}, {limits}));
  for (const std::string& name : names) {
    // Validation says that it is missing.
    const absl::Status status =
        ToUtf8(name) == name ? add(name, model.parent_path() / name).status()
                             : absl::OkStatus();
    if (!absl::IsNotFound(status)) RETURN_IF_ERROR(status);
  }
  return files;
}

}  // namespace

absl::Status ForEachModel(
    const Mlflow& mlflow, const ModelVersion& version, const Limits& limits,
    absl::FunctionRef<absl::Status(const ModelFiles&)> visit) {
  Artifacts artifacts(mlflow, version);
  ASSIGN_OR_RETURN(const std::set<Path> models, artifacts.FindModels());
  if (models.size() > kMostModels)
    return absl::ResourceExhaustedError(
        absl::StrCat("the version has more than ", kMostModels, " models"));
  for (const Path& model : models) {
    ASSIGN_OR_RETURN(const ModelFiles files,
                     DownloadModel(artifacts, model, limits));
    RETURN_IF_ERROR(visit(files));
  }
  return absl::OkStatus();
}

}  // namespace assay::cli
