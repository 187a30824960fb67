#include "server/store/local_store.h"

#include <google/protobuf/util/time_util.h>

#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "base/status_macros.h"
#include "server/store/store_folder.h"

namespace assay {
namespace {

constexpr int64_t kAll = std::numeric_limits<int64_t>::max();

v1::Manifest DescribeFiles(const StagedModel& staged) {
  v1::Manifest manifest;
  manifest.mutable_model()->set_digest(staged.digest());
  manifest.mutable_model()->set_size_bytes(staged.size_bytes());
  for (const StagedModel::File& file : staged.files()) {
    v1::StoredFile& stored = *manifest.add_files();
    stored.set_name(file.name);
    stored.set_digest(file.contents.digest());
    stored.set_size_bytes(file.size_bytes);
  }
  return manifest;
}

// A version exists once its manifest does. Blobs are written before that and
// removed after, so a crash leaves at worst a blob that nothing names.
class LocalStore : public ModelStore {
 public:
  LocalStore(StoreFolder folder, StoreFolder::Contents contents)
      : folder_(std::move(folder)),
        last_versions_(std::move(contents.last_versions)) {
    for (v1::Manifest& manifest : contents.manifests) {
      RetainBlobs(manifest);
      Publish(std::move(manifest));
    }
  }

  Path scratch_folder() const override { return folder_.scratch(); }

  absl::StatusOr<v1::ModelInfo> Add(
      const std::string& name, const StagedModel& staged,
      const v1::Report& report, const std::string& report_context,
      std::optional<int64_t> /*highest*/) override {
    RETURN_IF_ERROR(CheckModelName(name));
    for (const StagedModel::File& file : staged.files()) {
      RETURN_IF_ERROR(file.scratch->Sync());
    }
    v1::Manifest manifest = DescribeFiles(staged);
    *manifest.mutable_report() = report;
    manifest.set_report_context(report_context);
    v1::ModelInfo& model = *manifest.mutable_model();
    model.set_name(name);
    model.set_format(report.format());

    const std::scoped_lock lock(write_mutex_);
    model.set_version(last_versions_[name] + 1);
    *model.mutable_create_time() =
        google::protobuf::util::TimeUtil::GetCurrentTime();
    RetainBlobs(manifest);
    if (absl::Status status = Write(manifest, staged); !status.ok()) {
      Erase(manifest).IgnoreError();
      return status;
    }
    last_versions_[name] = model.version();
    manifest.clear_report();
    Publish(manifest);
    return model;
  }

  absl::StatusOr<v1::ModelInfo> Find(const std::string& name,
                                     int64_t version) const override {
    const std::scoped_lock lock(index_mutex_);
    ASSIGN_OR_RETURN(const Range range, Select(name, version));
    return std::prev(range.second)->second.model();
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
    // A blob stays as long as a version in the index names it.
    const std::scoped_lock lock(index_mutex_);
    ASSIGN_OR_RETURN(const Range range, Select(model.name(), model.version()));
    std::vector<OpenFile> files;
    for (const v1::StoredFile& file : range.first->second.files()) {
      ASSIGN_OR_RETURN(UniqueFd blob,
                       OpenToRead(folder_.BlobPath(file.digest())));
      files.push_back({file.name(), std::move(blob)});
    }
    return files;
  }

  absl::StatusOr<std::vector<v1::ModelInfo>> List(
      const std::string& name, const v1::ModelRef& after,
      int64_t count) const override {
    const Key start = std::max(Key(after.name(), after.version()), {name, 0});
    std::vector<v1::ModelInfo> models;
    const std::scoped_lock lock(index_mutex_);
    for (auto it = index_.upper_bound(start);
         it != index_.end() && std::ssize(models) < count; ++it) {
      if (!name.empty() && it->first.first != name) break;
      models.push_back(it->second.model());
    }
    return models;
  }

  absl::StatusOr<std::vector<int64_t>> Delete(const std::string& name,
                                              int64_t version) override {
    const std::scoped_lock lock(write_mutex_);
    ASSIGN_OR_RETURN(const Range range, Select(name, version));
    RETURN_IF_ERROR(folder_.WriteLastVersion(name, last_versions_[name]));
    std::vector<int64_t> deleted;
    for (auto it = range.first; it != range.second;) {
      v1::Manifest manifest = Withdraw(it++);
      deleted.push_back(manifest.model().version());
      if (absl::Status status = Erase(manifest); !status.ok()) {
        Publish(std::move(manifest));
        return status;
      }
    }
    return deleted;
  }

 private:
  using Key = std::pair<std::string, int64_t>;
  using Index = std::map<Key, v1::Manifest>;
  using Range = std::pair<Index::const_iterator, Index::const_iterator>;

  // One version, or for 0 all of them. Never empty. Needs either mutex.
  absl::StatusOr<Range> Select(const std::string& name, int64_t version) const {
    const Range all = {index_.lower_bound({name, 0}),
                       index_.upper_bound({name, kAll})};
    if (all.first == all.second) return ModelNotFound(name, 0);
    if (version == 0) return all;
    const Range one = index_.equal_range({name, version});
    if (one.first == one.second) return ModelNotFound(name, version);
    return one;
  }

  // The rest need `write_mutex_`.

  void Publish(v1::Manifest manifest) {
    Key key(manifest.model().name(), manifest.model().version());
    const std::scoped_lock lock(index_mutex_);
    index_.emplace(std::move(key), std::move(manifest));
  }

  v1::Manifest Withdraw(Index::const_iterator entry) {
    const std::scoped_lock lock(index_mutex_);
    return std::move(index_.extract(entry).mapped());
  }

  void RetainBlobs(const v1::Manifest& manifest) {
    for (const v1::StoredFile& file : manifest.files()) {
      ++blob_users_[file.digest()];
    }
  }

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
      // One that stays goes when the store is next opened.
      RemoveFile(folder_.BlobPath(file.digest())).IgnoreError();
    }
    return absl::OkStatus();
  }

  const StoreFolder folder_;

  // Held across writes to disk, which readers therefore do not wait for.
  std::mutex write_mutex_;
  std::map<std::string, int64_t> last_versions_;
  std::map<std::string, int64_t> blob_users_;

  // Changing the index takes both mutexes. Its manifests have no report.
  mutable std::mutex index_mutex_;
  Index index_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ModelStore>> OpenLocalStore(const Path& root) {
  ASSIGN_OR_RETURN(StoreFolder folder, StoreFolder::Open(root));
  ASSIGN_OR_RETURN(StoreFolder::Contents contents, folder.Scan());
  RETURN_IF_ERROR(folder.RemoveLeftovers(contents.manifests));
  return std::make_unique<LocalStore>(std::move(folder), std::move(contents));
}

}  // namespace assay
