#ifndef ASSAY_SERVER_STORE_STORE_BUCKET_H_
#define ASSAY_SERVER_STORE_STORE_BUCKET_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "assay/v1/store.pb.h"
#include "remote/s3_bucket.h"

namespace assay {

// The layout of a store in S3, which docs/store.md promises to keep. Names must
// have passed CheckModelName(). Thread-safe.
class StoreBucket {
 public:
  struct Version {
    std::string name;
    int64_t number = 0;
    // Its manifest was emptied, and keeps the number from being used again.
    bool is_deleted = false;
  };

  // Creates the store if there is none, and checks its format.
  static absl::StatusOr<StoreBucket> Open(const std::string& url);

  // Of all models if `name` is empty. In no order.
  absl::StatusOr<std::vector<Version>> ListVersions(
      const std::string& name) const;

  // NOT_FOUND if it was deleted, and DATA_LOSS if it is damaged.
  absl::StatusOr<v1::Manifest> ReadManifest(const std::string& name,
                                            int64_t version) const;
  // ABORTED if another upload has taken its version.
  absl::Status CreateManifest(const v1::Manifest& manifest) const;
  // Never brings a deleted version back.
  absl::Status UpdateManifest(
      const v1::ModelInfo& model,
      absl::FunctionRef<void(v1::Manifest&)> change) const;
  absl::Status EmptyManifest(const v1::ModelInfo& model) const;

  absl::Status WriteFile(const v1::Manifest& manifest,
                         const v1::StoredFile& file, const Body& body) const;
  absl::Status ReadFile(const v1::Manifest& manifest,
                        const v1::StoredFile& file, const ByteSink& sink) const;
  absl::Status RemoveFiles(const v1::Manifest& manifest) const;
  absl::StatusOr<int64_t> CountBytes() const;

  // Removes the files that no version names, and that are too old to belong to
  // an upload in progress.
  absl::Status RemoveLeftovers() const;

 private:
  StoreBucket(S3Bucket bucket, std::string prefix)
      : bucket_(std::move(bucket)), prefix_(std::move(prefix)) {}

  absl::Status CheckOrWriteFormat() const;
  std::string ManifestKey(const std::string& name, int64_t version) const;
  std::string FileKey(const v1::Manifest& manifest,
                      const v1::StoredFile& file) const;

  S3Bucket bucket_;
  std::string prefix_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_STORE_BUCKET_H_
