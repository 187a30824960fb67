#ifndef ASSAY_SERVER_STORE_STORE_FOLDER_H_
#define ASSAY_SERVER_STORE_STORE_FOLDER_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/store.pb.h"
#include "base/files.h"

namespace assay {

// The layout of a store on disk, which docs/store.md promises to keep. Each
// change is atomic and durable; the caller orders them. Names must have passed
// CheckModelName(), and digests must be well formed.
class StoreFolder {
 public:
  struct Contents {
    // Without their reports.
    std::vector<v1::Manifest> manifests;
    // The highest that each name ever had.
    std::map<std::string, int64_t> last_versions;
  };

  // Creates the store if there is none, checks its format, and locks it.
  static absl::StatusOr<StoreFolder> Open(const Path& root);

  Path scratch() const;
  Path BlobPath(const std::string& digest) const;

  absl::StatusOr<Contents> Scan() const;
  // Removes all scratch files, and all blobs that `manifests` do not name.
  absl::Status RemoveLeftovers(
      const std::vector<v1::Manifest>& manifests) const;

  // DATA_LOSS if it is damaged.
  absl::StatusOr<v1::Manifest> ReadManifest(const std::string& name,
                                            int64_t version) const;
  absl::Status WriteManifest(const v1::Manifest& manifest) const;
  absl::Status RemoveManifest(const std::string& name, int64_t version) const;
  absl::Status WriteLastVersion(const std::string& name, int64_t version) const;

 private:
  StoreFolder(Path root, UniqueFd lock)
      : root_(std::move(root)), lock_(std::move(lock)) {}

  Path ModelFolder(const std::string& name) const;
  Path ManifestPath(const std::string& name, int64_t version) const;
  absl::Status ScanModel(const std::string& name, Contents& contents) const;

  Path root_;
  UniqueFd lock_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_STORE_FOLDER_H_
