#ifndef ASSAY_BASE_MODEL_FOLDER_H_
#define ASSAY_BASE_MODEL_FOLDER_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace assay {

// Finds the files that a local model names. A model and the links around it may
// be a stranger's, so a name must not lead to the user's other files.
class ModelFolder {
 public:
  explicit ModelFolder(const std::filesystem::path& model);

  // The real path of a regular file, or why it may not be read. NOT_FOUND if
  // there is none. Opens nothing.
  absl::StatusOr<std::filesystem::path> Resolve(const std::string& name) const;

 private:
  bool Allows(const std::string& name, const std::filesystem::path& real) const;

  // None of these holds a link.
  std::filesystem::path folder_;
  // Another than `folder_` if the model is itself a link.
  std::filesystem::path real_folder_;
  std::vector<std::filesystem::path> cache_folders_;
};

}  // namespace assay

#endif  // ASSAY_BASE_MODEL_FOLDER_H_
