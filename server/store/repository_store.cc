#include "server/store/repository_store.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/model_folder.h"
#include "base/status_macros.h"
#include "base/temporary_folder.h"
#include "base/text.h"
#include "server/store/manifest.h"
#include "server/store/repository_layout.h"
#include "server/store/version_index.h"

namespace assay {
namespace {

// A version as it was when the repository was last looked at.
struct Version {
  v1::Manifest manifest;
  // Of the manifest's files.
  std::vector<Path> paths;
  absl::Status problem;
};

class RepositoryStore : public ModelStore {
 public:
  RepositoryStore(StoreOptions options,
                  std::unique_ptr<TemporaryFolder> scratch)
      : options_(std::move(options)), scratch_(std::move(scratch)) {}

  Path scratch_folder() const override { return scratch_->path(); }

  absl::Status CheckWritable() const override {
    return absl::FailedPreconditionError(
        "this server's models are those of its --model-repository, which it "
        "does not change");
  }

  absl::Status Refresh() override {
    const std::scoped_lock scanning(scan_mutex_);
    ASSIGN_OR_RETURN(
        const auto entries,
        FindRepositoryEntries(options_.repository, options_.model_name));
    Digests known = std::exchange(digests_, {});
    VersionIndex index;
    std::map<Key, Version> versions;
    for (const RepositoryEntry& entry : entries) {
      if (absl::Status status = CheckModelName(entry.name); !status.ok()) {
        options_.warn(status);
        continue;
      }
      const auto [place, is_new] =
          versions.try_emplace({entry.name, entry.version});
      Version& version = place->second;
      version.manifest.mutable_model()->set_name(entry.name);
      version.manifest.mutable_model()->set_version(entry.version);
      version.problem =
          is_new ? Examine(entry, known, version)
                 : absl::FailedPreconditionError(
                       "two models in the repository have this name");
      index.Put(version.manifest);
    }
    const std::scoped_lock lock(mutex_);
    index_ = std::move(index);
    versions_ = std::move(versions);
    return absl::OkStatus();
  }

  absl::StatusOr<v1::ModelInfo> Add(const std::string&, const StagedModel&,
                                    const v1::Report&, const std::string&,
                                    std::optional<int64_t>) override {
    return CheckWritable();
  }

  absl::StatusOr<std::vector<int64_t>> Delete(const std::string&,
                                              int64_t) override {
    return CheckWritable();
  }

  absl::StatusOr<v1::ModelInfo> Find(const std::string& name,
                                     int64_t version) const override {
    const std::scoped_lock lock(mutex_);
    ASSIGN_OR_RETURN(const v1::Manifest* manifest, index_.Find(name, version));
    return manifest->model();
  }

  absl::StatusOr<v1::Manifest> ReadManifest(
      const v1::ModelInfo& model) const override {
    ASSIGN_OR_RETURN(Version version, Copy(model));
    return std::move(version.manifest);
  }

  absl::StatusOr<std::vector<OpenFile>> OpenFiles(
      const v1::ModelInfo& model) const override {
    ASSIGN_OR_RETURN(const Version version, Copy(model));
    std::vector<OpenFile> files;
    for (const v1::StoredFile& file : version.manifest.files()) {
      absl::StatusOr<UniqueFd> opened = OpenToRead(version.paths[files.size()]);
      if (!opened.ok())
        return FileIsDamaged(file, std::string(opened.status().message()));
      files.push_back({file.name(), *std::move(opened)});
    }
    RETURN_IF_ERROR(VerifyFiles(version.manifest, files));
    return files;
  }

  absl::StatusOr<std::vector<v1::ModelInfo>> List(
      const std::string& name, const v1::ModelRef& after,
      int64_t count) const override {
    const std::scoped_lock lock(mutex_);
    return index_.List(name, after, count);
  }

 private:
  using Key = std::pair<std::string, int64_t>;
  // By a file's device, inode, size and time of change.
  using Digests = std::map<std::array<int64_t, 5>, std::string>;

  absl::StatusOr<Version> Copy(const v1::ModelInfo& model) const {
    const std::scoped_lock lock(mutex_);
    RETURN_IF_ERROR(index_.Find(model.name(), model.version()).status());
    const Version& version = versions_.at({model.name(), model.version()});
    if (!version.problem.ok())
      return absl::FailedPreconditionError(version.problem.message());
    if (version.manifest.model().digest() != model.digest())
      return absl::UnavailableError("the model has just been replaced");
    return version;
  }

  absl::Status Examine(const RepositoryEntry& entry, const Digests& known,
                       Version& version) {
    ASSIGN_OR_RETURN(const Path path, entry.file);
    // No weight file has this name, since theirs are normalized.
    const std::string label = ToUtf8("./" + path.filename().native());
    ASSIGN_OR_RETURN(const OpenFile model,
                     AddFile(label, path, known, version));
    ASSIGN_OR_RETURN(const std::vector<std::string> names,
                     options_.named_files(model));
    const ModelFolder folder(path);
    for (const std::string& name : names) {
      const absl::StatusOr<Path> real = folder.Resolve(name);
      // Validation says that it is missing.
      if (absl::IsNotFound(real.status())) continue;
      if (!real.ok()) {
        return absl::FailedPreconditionError(absl::StrCat(
            "its file ", Quote(name), ": ", real.status().message()));
      }
      RETURN_IF_ERROR(AddFile(name, *real, known, version).status());
    }
    version.manifest.mutable_model()->set_digest(
        DigestOfFiles(version.manifest));
    return absl::OkStatus();
  }

  absl::StatusOr<OpenFile> AddFile(const std::string& name, const Path& path,
                                   const Digests& known, Version& version) {
    struct stat status = {};
    // Opening a pipe would wait for ever.
    if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
      return absl::FailedPreconditionError(Quote(path.native()) +
                                           " is not a regular file");
    ASSIGN_OR_RETURN(UniqueFd opened, OpenToRead(path));
    const Digests::key_type identity = {static_cast<int64_t>(status.st_dev),
                                        static_cast<int64_t>(status.st_ino),
                                        status.st_size, status.st_ctim.tv_sec,
                                        status.st_ctim.tv_nsec};
    ASSIGN_OR_RETURN(
        const std::string digest,
        known.contains(identity)
            ? known.at(identity)
            : DigestOf(Body::OfFile(opened.get(), status.st_size)));
    digests_[identity] = digest;
    v1::StoredFile& file = *version.manifest.add_files();
    file.set_name(name);
    file.set_digest(digest);
    file.set_size_bytes(status.st_size);
    v1::ModelInfo& model = *version.manifest.mutable_model();
    model.set_size_bytes(model.size_bytes() + status.st_size);
    model.mutable_create_time()->set_seconds(std::max<int64_t>(
        model.create_time().seconds(), status.st_mtim.tv_sec));
    version.paths.push_back(path);
    return OpenFile{name, std::move(opened)};
  }

  const StoreOptions options_;
  const std::unique_ptr<TemporaryFolder> scratch_;

  std::mutex scan_mutex_;
  Digests digests_;

  mutable std::mutex mutex_;
  VersionIndex index_;
  std::map<Key, Version> versions_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ModelStore>> OpenRepository(
    const StoreOptions& options) {
  if (!options.model_name.empty())
    RETURN_IF_ERROR(CheckModelName(options.model_name));
  ASSIGN_OR_RETURN(auto scratch, TemporaryFolder::Create());
  auto store = std::make_unique<RepositoryStore>(options, std::move(scratch));
  RETURN_IF_ERROR(store->Refresh());
  return store;
}

}  // namespace assay
