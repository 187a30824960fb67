#include "server/store/local_store.h"

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "base/paths.h"
#include "base/status_macros.h"
#include "server/store/manifest.h"
#include "server/store/store_folder.h"
#include "server/store/version_index.h"

namespace assay {
namespace {

// Disk space that is held back, since even a delete has to write a little. Null
// if there is none to be had.
std::unique_ptr<ScratchFile> SetAside(const Path& scratch) {
  absl::StatusOr<std::unique_ptr<ScratchFile>> file =
      ScratchFile::Create(scratch);
  if (!file.ok() || !(*file)->Append(std::string(32 << 10, '\0')).ok())
    return nullptr;
  RemoveFile((*file)->path()).IgnoreError();
  return *std::move(file);
}

// A version exists once its manifest does. Blobs are written before that and
// removed after, so a crash leaves at worst a blob that nothing names.
class LocalStore : public ModelStore {
 public:
  LocalStore(StoreFolder folder, StoreFolder::Contents contents,
             const Limits& limits)
      : folder_(std::move(folder)),
        limits_(limits),
        last_versions_(std::move(contents.last_versions)),
        spare_room_(SetAside(folder_.scratch())) {
    for (v1::Manifest& manifest : contents.manifests) {
      RetainBlobs(manifest);
      index_.Put(std::move(manifest));
    }
  }

  Path scratch_folder() const override { return folder_.scratch(); }

  absl::StatusOr<v1::ModelInfo> Add(const std::string& name,
                                    const StagedModel& staged,
                                    const v1::Report& report,
                                    const std::string& report_context,
                                    std::optional<int64_t> highest) override {
    RETURN_IF_ERROR(CheckModelName(name));
    for (const StagedModel::File& file : staged.files()) {
      RETURN_IF_ERROR(file.scratch->Sync());
    }
    const std::scoped_lock lock(write_mutex_);
    RETURN_IF_ERROR(CheckHighest(highest, index_.Highest(name)));
    v1::Manifest manifest = NewManifest(name, staged, report, report_context);
    manifest.mutable_model()->set_version(last_versions_[name] + 1);

    const int64_t bytes_before = stored_bytes_;
    RetainBlobs(manifest);
    absl::Status status =
        CheckRoom(bytes_before, stored_bytes_ - bytes_before, limits_);
    if (status.ok()) status = Write(manifest, staged);
    if (!status.ok()) {
      Erase(manifest).IgnoreError();
      return status;
    }
    last_versions_[name] = manifest.model().version();
    manifest.clear_report();
    Publish(manifest);
    return manifest.model();
  }

  absl::Status ReplaceReport(const v1::ModelInfo& model,
                             const v1::Report& report,
                             const std::string& report_context) override {
    const std::scoped_lock lock(write_mutex_);
    ASSIGN_OR_RETURN(v1::Manifest manifest, Copy(model));
    *manifest.mutable_report() = report;
    manifest.set_report_context(report_context);
    return folder_.WriteManifest(manifest);
  }

  absl::StatusOr<v1::ModelInfo> Find(const std::string& name,
                                     int64_t version) const override {
    const std::scoped_lock lock(index_mutex_);
    ASSIGN_OR_RETURN(const v1::Manifest* manifest, index_.Find(name, version));
    return manifest->model();
  }

  absl::StatusOr<v1::Manifest> ReadManifest(
      const v1::ModelInfo& model) const override {
    auto manifest = folder_.ReadManifest(model.name(), model.version());
    // It may have been deleted in the meantime.
    RETURN_IF_ERROR(Find(model.name(), model.version()).status());
    return manifest;
  }

  absl::StatusOr<std::vector<OpenFile>> OpenFiles(
      const v1::ModelInfo& model) const override {
    ASSIGN_OR_RETURN(const v1::Manifest manifest, Copy(model));
    std::vector<OpenFile> files;
    for (const v1::StoredFile& file : manifest.files()) {
      const Path path = folder_.BlobPath(file.digest());
      absl::StatusOr<UniqueFd> blob = OpenToRead(path);
      if (!blob.ok()) {
        RETURN_IF_ERROR(Find(model.name(), model.version()).status());
        return RealPath(path).empty() ? FileIsDamaged(file, "it is missing")
                                      : blob.status();
      }
      files.push_back({file.name(), *std::move(blob)});
    }
    RETURN_IF_ERROR(VerifyFiles(manifest, files));
    return files;
  }

  absl::StatusOr<std::vector<v1::ModelInfo>> List(
      const std::string& name, const v1::ModelRef& after,
      int64_t count) const override {
    const std::scoped_lock lock(index_mutex_);
    return index_.List(name, after, count);
  }

  absl::StatusOr<std::vector<int64_t>> Delete(const std::string& name,
                                              int64_t version) override {
    const std::scoped_lock lock(write_mutex_);
    ASSIGN_OR_RETURN(const auto selected, index_.Select(name, version));
    spare_room_.reset();
    const absl::Cleanup set_aside = [this] {
      spare_room_ = SetAside(folder_.scratch());
    };
    RETURN_IF_ERROR(folder_.WriteLastVersion(name, last_versions_[name]));
    std::vector<int64_t> deleted;
    for (const v1::Manifest* entry : selected) {
      const v1::Manifest manifest = Withdraw(*entry);
      deleted.push_back(manifest.model().version());
      if (absl::Status status = Erase(manifest); !status.ok()) {
        Publish(manifest);
        return status;
      }
    }
    return deleted;
  }

 private:
  absl::StatusOr<v1::Manifest> Copy(const v1::ModelInfo& model) const {
    const std::scoped_lock lock(index_mutex_);
    ASSIGN_OR_RETURN(const v1::Manifest* manifest,
                     index_.Find(model.name(), model.version()));
    return *manifest;
  }

  // The rest need `write_mutex_`.

  void Publish(const v1::Manifest& manifest) {
    const std::scoped_lock lock(index_mutex_);
    index_.Put(manifest);
  }

  v1::Manifest Withdraw(v1::Manifest manifest) {
    const std::scoped_lock lock(index_mutex_);
    index_.Remove(manifest.model().name(), manifest.model().version());
    return manifest;
  }

  void RetainBlobs(const v1::Manifest& manifest) {
    for (const v1::StoredFile& file : manifest.files()) {
      if (++blob_users_[file.digest()] == 1) stored_bytes_ += file.size_bytes();
    }
  }

  // A blob that is there already is replaced, which mends any damage.
  absl::Status Write(const v1::Manifest& manifest, const StagedModel& staged) {
    for (const StagedModel::File& file : staged.files()) {
      RETURN_IF_ERROR(
          file.scratch->MoveTo(folder_.BlobPath(file.contents.digest())));
    }
    return folder_.WriteManifest(manifest);
  }

  // Undoes RetainBlobs() and as much of Write() as was done.
  absl::Status Erase(const v1::Manifest& manifest) {
    RETURN_IF_ERROR(folder_.RemoveManifest(manifest.model().name(),
                                           manifest.model().version()));
    for (const v1::StoredFile& file : manifest.files()) {
      if (--blob_users_[file.digest()] > 0) continue;
      blob_users_.erase(file.digest());
      stored_bytes_ -= file.size_bytes();
      // One that stays goes when the store is next opened.
      RemoveFile(folder_.BlobPath(file.digest())).IgnoreError();
    }
    return absl::OkStatus();
  }

  const StoreFolder folder_;
  const Limits limits_;

  // Held across writes to disk, which readers therefore do not wait for.
  std::mutex write_mutex_;
  std::map<std::string, int64_t> last_versions_;
  std::map<std::string, int64_t> blob_users_;
  int64_t stored_bytes_ = 0;
  std::unique_ptr<ScratchFile> spare_room_;

  // Changing the index takes both mutexes. Its manifests have no report.
  mutable std::mutex index_mutex_;
  VersionIndex index_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ModelStore>> OpenLocalStore(
    const Path& root, const Limits& limits) {
  ASSIGN_OR_RETURN(StoreFolder folder, StoreFolder::Open(root));
  ASSIGN_OR_RETURN(StoreFolder::Contents contents, folder.Scan());
  RETURN_IF_ERROR(folder.RemoveLeftovers(contents.manifests));
  return std::make_unique<LocalStore>(std::move(folder), std::move(contents),
                                      limits);
}

}  // namespace assay
