#include "server/store/s3_store.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "backends/pool/caller.h"
#include "base/status_macros.h"
#include "base/temporary_folder.h"
#include "server/store/manifest.h"
#include "server/store/store_bucket.h"
#include "server/store/version_index.h"

namespace assay {
namespace {

constexpr std::chrono::seconds kFreshFor(1);

std::string NewUploadId() {
  std::random_device random;
  return absl::StrFormat("%08x%08x%08x%08x", random(), random(), random(),
                         random());
}

// A version exists once its manifest does, which only one upload can create.
// Versions share no files, so a delete cannot race with another's upload.
class S3Store : public ModelStore {
 public:
  S3Store(StoreBucket bucket, std::unique_ptr<TemporaryFolder> scratch,
          StoreOptions options, const Limits& limits)
      : bucket_(std::move(bucket)),
        scratch_(std::move(scratch)),
        options_(std::move(options)),
        limits_(limits) {}

  Path scratch_folder() const override { return scratch_->path(); }

  absl::Status Refresh() override {
    const std::scoped_lock lock(mutex_);
    fresh_until_.clear();
    return absl::OkStatus();
  }

  absl::StatusOr<v1::ModelInfo> Add(const std::string& name,
                                    const StagedModel& staged,
                                    const v1::Report& report,
                                    const std::string& report_context,
                                    std::optional<int64_t> highest) override {
    RETURN_IF_ERROR(CheckModelName(name));
    ASSIGN_OR_RETURN(const int64_t stored_bytes, bucket_.CountBytes());
    RETURN_IF_ERROR(CheckRoom(stored_bytes, staged.size_bytes(), limits_));
    v1::Manifest manifest = NewManifest(name, staged, report, report_context);
    manifest.set_upload_id(NewUploadId());
    absl::Status status = WriteFiles(manifest, staged);
    // After any other failure to claim it, the version may yet exist.
    bool is_unclaimed = !status.ok();
    if (status.ok()) {
      status = Claim(manifest, highest);
      is_unclaimed = absl::IsAborted(status);
    }
    if (is_unclaimed) bucket_.RemoveFiles(manifest).IgnoreError();
    RETURN_IF_ERROR(status);
    Remember(manifest);
    return manifest.model();
  }

  absl::Status ReplaceReport(const v1::ModelInfo& model,
                             const v1::Report& report,
                             const std::string& report_context) override {
    return bucket_.UpdateManifest(model, [&](v1::Manifest& manifest) {
      *manifest.mutable_report() = report;
      manifest.set_report_context(report_context);
    });
  }

  absl::StatusOr<v1::ModelInfo> Find(const std::string& name,
                                     int64_t version) const override {
    if (!CheckModelName(name).ok()) return ModelNotFound(name, 0);
    std::unique_lock lock(mutex_);
    const bool is_known = index_.Find(name, version).ok();
    if (!is_known || Clock::now() >= fresh_until_[name]) {
      // One request asks, while the others go by what is known.
      if (is_known) fresh_until_[name] = Clock::time_point::max();
      lock.unlock();
      absl::Status status = Synchronize(name, version);
      if (!status.ok() && !is_known) return status;
      if (!status.ok()) options_.warn(status);
      lock.lock();
      if (is_known) fresh_until_[name] = Clock::now() + kFreshFor;
    }
    ASSIGN_OR_RETURN(const v1::Manifest* manifest, index_.Find(name, version));
    return manifest->model();
  }

  absl::StatusOr<v1::Manifest> ReadManifest(
      const v1::ModelInfo& model) const override {
    return bucket_.ReadManifest(model.name(), model.version());
  }

  absl::StatusOr<std::vector<OpenFile>> OpenFiles(
      const v1::ModelInfo& model) const override {
    ASSIGN_OR_RETURN(const v1::Manifest manifest, ReadManifest(model));
    std::vector<OpenFile> files;
    for (const v1::StoredFile& file : manifest.files()) {
      ASSIGN_OR_RETURN(const auto copy, ScratchFile::Create(scratch_->path()));
      const absl::Status status = bucket_.ReadFile(
          manifest, file,
          [&](std::string_view piece) { return copy->Append(piece); });
      if (absl::IsNotFound(status)) {
        RETURN_IF_ERROR(ReadManifest(model).status());
        return FileIsDamaged(file, "it is missing");
      }
      RETURN_IF_ERROR(status);
      ASSIGN_OR_RETURN(UniqueFd opened, OpenToRead(copy->path()));
      files.push_back({file.name(), std::move(opened)});
    }
    RETURN_IF_ERROR(VerifyFiles(manifest, files));
    return files;
  }

  absl::StatusOr<std::vector<v1::ModelInfo>> List(
      const std::string& name, const v1::ModelRef& after,
      int64_t count) const override {
    if (name.empty() || CheckModelName(name).ok())
      RETURN_IF_ERROR(Synchronize(name));
    const std::scoped_lock lock(mutex_);
    return index_.List(name, after, count);
  }

  absl::StatusOr<std::vector<int64_t>> Delete(const std::string& name,
                                              int64_t version) override {
    if (!CheckModelName(name).ok()) return ModelNotFound(name, 0);
    RETURN_IF_ERROR(Synchronize(name));
    std::vector<v1::Manifest> manifests;
    {
      const std::scoped_lock lock(mutex_);
      ASSIGN_OR_RETURN(const auto selected, index_.Select(name, version));
      for (const v1::Manifest* manifest : selected)
        manifests.push_back(*manifest);
    }
    std::vector<int64_t> deleted;
    for (const v1::Manifest& manifest : manifests) {
      RETURN_IF_ERROR(bucket_.EmptyManifest(manifest.model()));
      Forget(name, deleted.emplace_back(manifest.model().version()));
      if (absl::Status status = bucket_.RemoveFiles(manifest); !status.ok())
        options_.warn(status);
    }
    return deleted;
  }

 private:
  absl::Status WriteFiles(const v1::Manifest& manifest,
                          const StagedModel& staged) const {
    ASSIGN_OR_RETURN(const std::vector<OpenFile> opened,
                     staged.source().open());
    for (int i = 0; i < manifest.files_size(); ++i) {
      const v1::StoredFile& file = manifest.files(i);
      RETURN_IF_ERROR(bucket_.WriteFile(
          manifest, file,
          Body::OfFile(opened[i].descriptor.get(), file.size_bytes())));
    }
    return absl::OkStatus();
  }

  // Each lost race is another's success, so all get through in the end.
  absl::Status Claim(v1::Manifest& manifest,
                     std::optional<int64_t> highest) const {
    constexpr int kMostRaces = 1000;
    absl::Status status = absl::AbortedError("");
    for (int race = 0; race < kMostRaces && absl::IsAborted(status); ++race) {
      ASSIGN_OR_RETURN(const auto versions,
                       bucket_.ListVersions(manifest.model().name()));
      int64_t last = 0;
      int64_t last_stored = 0;
      for (const StoreBucket::Version& version : versions) {
        last = std::max(last, version.number);
        if (!version.is_deleted)
          last_stored = std::max(last_stored, version.number);
      }
      RETURN_IF_ERROR(CheckHighest(highest, last_stored));
      manifest.mutable_model()->set_version(last + 1);
      status = bucket_.CreateManifest(manifest);
    }
    return status;
  }

  // Takes in the versions of `name`, or of all models. A damaged one is left
  // out, and is a failure if it is `wanted`, or for 0 the highest.
  absl::Status Synchronize(const std::string& name, int64_t wanted = -1) const {
    ASSIGN_OR_RETURN(const auto versions, bucket_.ListVersions(name));
    absl::Status damage;
    int64_t highest_damaged = 0;
    for (const StoreBucket::Version& version : versions) {
      if (version.is_deleted) Forget(version.name, version.number);
      if (const std::scoped_lock lock(mutex_);
          version.is_deleted || index_.Find(version.name, version.number).ok())
        continue;
      const absl::StatusOr<v1::Manifest> manifest =
          bucket_.ReadManifest(version.name, version.number);
      if (manifest.ok()) {
        Remember(*manifest);
      } else if (absl::IsDataLoss(manifest.status())) {
        options_.warn(damage = manifest.status());
        if (version.number == wanted) return damage;
        highest_damaged = std::max(highest_damaged, version.number);
      } else if (!absl::IsNotFound(manifest.status())) {
        return manifest.status();
      }
    }
    const std::scoped_lock lock(mutex_);
    return wanted == 0 && highest_damaged > index_.Highest(name)
               ? damage
               : absl::OkStatus();
  }

  void Remember(v1::Manifest manifest) const {
    manifest.clear_report();
    const std::scoped_lock lock(mutex_);
    index_.Put(std::move(manifest));
  }

  void Forget(const std::string& name, int64_t version) const {
    const std::scoped_lock lock(mutex_);
    index_.Remove(name, version);
  }

  const StoreBucket bucket_;
  const std::unique_ptr<TemporaryFolder> scratch_;
  const StoreOptions options_;
  const Limits limits_;

  // A cache, without reports.
  mutable std::mutex mutex_;
  mutable VersionIndex index_;
  mutable std::map<std::string, Clock::time_point> fresh_until_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ModelStore>> OpenS3Store(
    const StoreOptions& options, const Limits& limits) {
  ASSIGN_OR_RETURN(StoreBucket bucket, StoreBucket::Open(options.location));
  if (absl::Status status = bucket.RemoveLeftovers(); !status.ok())
    options.warn(status);
  ASSIGN_OR_RETURN(auto scratch, TemporaryFolder::Create());
  return std::make_unique<S3Store>(std::move(bucket), std::move(scratch),
                                   options, limits);
}

}  // namespace assay
