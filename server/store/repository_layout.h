#ifndef ASSAY_SERVER_STORE_REPOSITORY_LAYOUT_H_
#define ASSAY_SERVER_STORE_REPOSITORY_LAYOUT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/files.h"

namespace assay {

struct RepositoryEntry {
  std::string name;
  int64_t version = 1;
  // The model's file, or why there is none.
  absl::StatusOr<Path> file;
};

// The models at `root`, in any layout that docs/store.md lists. Reads no model.
// `model_name` is as in StoreOptions.
absl::StatusOr<std::vector<RepositoryEntry>> FindRepositoryEntries(
    const Path& root, const std::string& model_name);

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_REPOSITORY_LAYOUT_H_
