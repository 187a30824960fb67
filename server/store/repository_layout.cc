#include "server/store/repository_layout.h"

#include <regex.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/paths.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

bool IsFolder(const Path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

// Sorted. Hidden ones, such as a ConfigMap's "..data", are left out.
std::vector<std::string> VisibleNames(const Path& folder) {
  std::vector<std::string> names =
      ListFolder(folder).value_or(std::vector<std::string>());
  std::erase_if(names,
                [](const std::string& name) { return name.starts_with('.'); });
  std::ranges::sort(names);
  return names;
}

std::vector<Path> ModelFilesIn(const Path& folder) {
  std::vector<Path> files;
  for (const std::string& name : VisibleNames(folder)) {
    const std::string extension =
        absl::AsciiStrToLower(Path(name).extension().native());
    if (extension == ".onnx" || extension == ".tflite")
      files.push_back(folder / name);
  }
  return files;
}

// As Triton has it: digits, and no leading zero.
std::vector<int64_t> VersionsIn(const Path& folder) {
  std::vector<int64_t> versions;
  for (const std::string& name : VisibleNames(folder)) {
    int64_t version = 0;
    if (absl::SimpleAtoi(name, &version) && version > 0 &&
        name == absl::StrCat(version) && IsFolder(folder / name))
      versions.push_back(version);
  }
  return versions;
}

// The one setting of config.pbtxt that the model cannot tell. Empty if unset.
std::string ConfiguredFileName(const Path& model_folder) {
  const std::string config =
      ReadFile(model_folder / "config.pbtxt").value_or("");
  regex_t pattern;
  regcomp(
      &pattern,
      "^[^#\n]*default_model_filename[[:space:]]*:[[:space:]]*[\"']([^\"'/]+)",
      REG_EXTENDED | REG_NEWLINE);
  std::array<regmatch_t, 2> match;
  const bool is_set =
      regexec(&pattern, config.c_str(), match.size(), match.data(), 0) == 0;
  regfree(&pattern);
  return is_set ? config.substr(match[1].rm_so, match[1].rm_eo - match[1].rm_so)
                : "";
}

absl::StatusOr<Path> PickFile(const Path& folder,
                              const std::string& configured) {
  const std::vector<Path> files = configured.empty()
                                      ? ModelFilesIn(folder)
                                      : std::vector{folder / configured};
  auto picked = std::ranges::find(files, "model", &Path::stem);
  if (files.size() == 1) picked = files.begin();
  if (picked == files.end()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "\"%s\" has %s", Escape(folder.native()),
        files.empty()
            ? "no .onnx or .tflite file"
            : "several models, and none is model.onnx or model.tflite"));
  }
  // An ONNX model with weight files may be a folder.
  return IsFolder(*picked) ? *picked / "model.onnx" : *picked;
}

void AddModelFolder(const std::string& name, const Path& folder,
                    std::vector<RepositoryEntry>& entries) {
  const std::string configured = ConfiguredFileName(folder);
  const std::vector<int64_t> versions = VersionsIn(folder);
  for (const int64_t version : versions)
    entries.push_back(
        {name, version, PickFile(folder / absl::StrCat(version), configured)});
  if (versions.empty() && (!ModelFilesIn(folder).empty() ||
                           !RealPath(folder / "config.pbtxt").empty()))
    entries.push_back({name, 1, PickFile(folder, configured)});
}

}  // namespace

absl::StatusOr<std::vector<RepositoryEntry>> FindRepositoryEntries(
    const Path& root, const std::string& model_name) {
  const auto or_given = [&](const std::string& own) {
    return model_name.empty() ? own : model_name;
  };
  if (!IsFolder(root)) {
    RETURN_IF_ERROR(OpenToRead(root).status());
    return std::vector<RepositoryEntry>{{or_given(root.stem()), 1, root}};
  }
  RETURN_IF_ERROR(ListFolder(root).status());

  std::vector<RepositoryEntry> entries;
  const bool is_one_model =
      std::ranges::any_of(VersionsIn(root), [&](int64_t version) {
        return !ModelFilesIn(root / absl::StrCat(version)).empty();
      });
  if (is_one_model) {
    AddModelFolder(or_given(RealPath(root).filename()), root, entries);
    return entries;
  }
  const std::vector<Path> files = ModelFilesIn(root);
  for (const std::string& name : VisibleNames(root)) {
    const Path path = root / name;
    if (IsFolder(path)) {
      AddModelFolder(name, path, entries);
    } else if (std::ranges::find(files, path) != files.end()) {
      entries.push_back(
          {files.size() == 1 ? or_given(path.stem()) : path.stem().native(), 1,
           path});
    }
  }
  return entries;
}

}  // namespace assay
