#ifndef ASSAY_BASE_FILES_H_
#define ASSAY_BASE_FILES_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/unique_fd.h"

// File operations that a crash cannot leave half done. A full disk is
// RESOURCE_EXHAUSTED and any other failure INTERNAL.

namespace assay {

using Path = std::filesystem::path;

absl::StatusOr<UniqueFd> OpenToRead(const Path& path);
absl::StatusOr<std::string> ReadFile(const Path& path);
// The names in a folder, in no order.
absl::StatusOr<std::vector<std::string>> ListFolder(const Path& folder);

// Durable on return. Neither minds if its work was already done.
absl::Status MakeFolders(const Path& folder);
absl::Status RemoveFile(const Path& path);

// Atomic and durable. `scratch` is a folder on the same file system.
absl::Status ReplaceFile(const Path& path, std::string_view contents,
                         const Path& scratch);

// A file that is removed with this object unless it was moved away.
class ScratchFile {
 public:
  static absl::StatusOr<std::unique_ptr<ScratchFile>> Create(
      const Path& folder);
  ~ScratchFile();

  const Path& path() const { return path_; }

  absl::Status Append(std::string_view bytes);
  absl::Status Sync();
  // Atomic, and durable if Sync() came first.
  absl::Status MoveTo(const Path& destination);

 private:
  ScratchFile(Path path, UniqueFd file)
      : path_(std::move(path)), file_(std::move(file)) {}

  Path path_;
  UniqueFd file_;
};

}  // namespace assay

#endif  // ASSAY_BASE_FILES_H_
