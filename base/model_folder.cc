#include "base/model_folder.h"

#include <algorithm>
#include <system_error>

#include "absl/strings/str_format.h"
#include "base/paths.h"
#include "base/text.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

// In Hugging Face's cache, each file under CACHE/REPO/snapshots is a link into
// CACHE/REPO/blobs, and from there perhaps into CACHE/blobs.
std::vector<fs::path> CacheFolders(fs::path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    const fs::path repository = folder.parent_path();
    if (folder.filename() == "snapshots" &&
        repository.filename().string().find("--") != std::string::npos) {
      return {repository / "blobs", repository.parent_path() / "blobs"};
    }
  }
  return {};
}

}  // namespace

ModelFolder::ModelFolder(const fs::path& model)
    : folder_(RealPath(("." / model).parent_path())),
      real_folder_(RealPath(model).parent_path()),
      cache_folders_(CacheFolders(folder_)) {}

absl::StatusOr<fs::path> ModelFolder::Resolve(const std::string& name) const {
  if (ToUtf8(name) != name) {
    return absl::InvalidArgumentError("its name is not UTF-8");
  }
  std::error_code error;
  fs::path real = fs::canonical(folder_ / name, error);
  if (error == std::errc::no_such_file_or_directory) {
    return absl::NotFoundError(error.message());
  }
  if (error) return absl::FailedPreconditionError(error.message());
  if (!Allows(name, real)) {
    return absl::PermissionDeniedError(absl::StrFormat(
        "a symbolic link leads to \"%s\", outside the model's folder; if that "
        "file belongs to the model, copy it in",
        Escape(real.string())));
  }
  if (!fs::is_regular_file(real, error)) {
    return absl::FailedPreconditionError("it is not a regular file");
  }
  return real;
}

bool ModelFolder::Allows(const std::string& name, const fs::path& real) const {
  const auto holds = [&](const fs::path& folder) {
    return IsUnder(real, folder);
  };
  return holds(folder_) || std::ranges::any_of(cache_folders_, holds) ||
         real.parent_path() == real_folder_ || real == real_folder_ / name;
}

}  // namespace assay
