#include "client/cli/io/files.h"

#include <cerrno>
#include <fstream>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/model_folder.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/io/console.h"
#include "client/cli/numpy/npy.h"
#include "validator/formats/import.h"

namespace assay::cli {
namespace {

absl::Status FileFailure(const char* action, const std::string& path,
                         absl::string_view cause) {
  return Failure(
      absl::StrFormat("cannot %s \"%s\": %s", action, Escape(path), cause));
}

absl::StatusOr<Blob> Open(const std::string& path) {
  absl::StatusOr<Blob> blob = Blob::Open(path);
  if (!blob.ok()) return AsFailure(blob.status());
  return blob;
}

absl::StatusOr<client::Tensor> ReadInput(const std::string& argument) {
  const auto [name, path] = SplitInput(argument);
  ASSIGN_OR_RETURN(const Blob file, Open(path));
  absl::StatusOr<client::Tensor> tensor = ParseNpy(AsText(file.bytes()));
  if (!tensor.ok()) return FileFailure("read", path, tensor.status().message());
  tensor->name = ToUtf8(name);
  return tensor;
}

absl::StatusOr<client::Tensor> Write(client::Tensor tensor,
                                     const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(tensor, WidenForNumpy(std::move(tensor)));
  std::error_code error;
  if (path.has_parent_path()) {
    std::filesystem::create_directories(path.parent_path(), error);
  }
  if (error) return Failure(error.message());
  std::ofstream file(path, std::ios::binary);
  RETURN_IF_ERROR(WriteNpy(tensor, file));
  file.close();
  if (!file) return Failure(std::generic_category().message(errno));
  return tensor;
}

}  // namespace

std::pair<std::string, std::string> SplitInput(const std::string& argument) {
  size_t at = argument.find('=');
  if (at == std::string::npos || IsFile(argument)) return {"", argument};
  for (size_t next = at; next != std::string::npos;
       next = argument.find('=', next + 1)) {
    if (IsFile(argument.substr(next + 1))) {
      at = next;
      break;
    }
  }
  return {argument.substr(0, at), argument.substr(at + 1)};
}

absl::StatusOr<ModelFiles> OpenModel(const std::string& path,
                                     const Limits& limits) {
  ASSIGN_OR_RETURN(const Blob model, Open(path));
  ModelFiles files = {{.name = ToUtf8(path), .contents = model}};
  const ModelFolder folder(path);
  for (const std::string& name : NamedFiles(model.bytes(), limits)) {
    const absl::StatusOr<std::filesystem::path> real = folder.Resolve(name);
    if (real.ok()) {
      // Names must differ, and the model's own is only a label.
      if (name == files.front().name) files.front().name.insert(0, "./");
      ASSIGN_OR_RETURN(Blob contents, Open(*real));
      files.push_back({.name = name, .contents = std::move(contents)});
    } else if (!absl::IsNotFound(real.status())) {
      PrintNote(absl::StrFormat("\"%s\" goes without its file %s: %s",
                                Escape(path), Quote(name),
                                real.status().message()));
    }
  }
  return files;
}

std::vector<client::File> ForUpload(const ModelFiles& files) {
  std::vector<client::File> views;
  views.reserve(files.size());
  for (const ModelFile& file : files) {
    views.push_back({file.name, AsText(file.contents.bytes())});
  }
  return views;
}

absl::StatusOr<std::vector<client::Tensor>> ReadInputs(
    std::span<const std::string> arguments) {
  std::vector<client::Tensor> inputs;
  for (const std::string& argument : arguments) {
    ASSIGN_OR_RETURN(inputs.emplace_back(), ReadInput(argument));
  }
  return inputs;
}

absl::StatusOr<client::Tensor> WriteOutput(client::Tensor tensor,
                                           const std::filesystem::path& path) {
  absl::StatusOr<client::Tensor> written = Write(std::move(tensor), path);
  if (written.ok()) return written;
  return FileFailure("write", path, written.status().message());
}

bool IsFile(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

}  // namespace assay::cli
