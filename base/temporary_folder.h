#ifndef ASSAY_BASE_TEMPORARY_FOLDER_H_
#define ASSAY_BASE_TEMPORARY_FOLDER_H_

#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "base/files.h"

namespace assay {

// A private folder in $TMPDIR or /tmp, which goes with this object.
class TemporaryFolder {
 public:
  static absl::StatusOr<std::unique_ptr<TemporaryFolder>> Create();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  explicit TemporaryFolder(Path path) : path_(std::move(path)) {}

  const Path path_;
};

}  // namespace assay

#endif  // ASSAY_BASE_TEMPORARY_FOLDER_H_
