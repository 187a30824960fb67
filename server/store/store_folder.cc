#include "server/store/store_folder.h"

#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/digest.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/store/manifest.h"
#include "server/store/model_store.h"

namespace assay {
namespace {

constexpr char kFormat[] = "assay-store 1";

constexpr char kFormatFile[] = "FORMAT";
constexpr char kBlobs[] = "blobs";
constexpr char kHash[] = "sha256";
constexpr char kModels[] = "models";
constexpr char kScratch[] = "incoming";
constexpr char kManifestSuffix[] = ".json";
constexpr char kLastVersionFile[] = "last-version";

absl::Status Unusable(const Path& root, const std::string& reason) {
  return absl::FailedPreconditionError(absl::StrFormat(
      "cannot use \"%s\" as the store: %s", Escape(root.native()), reason));
}

absl::Status Damaged(const Path& file) {
  return absl::DataLossError(
      absl::StrFormat("the store's \"%s\" is damaged", Escape(file.native())));
}

absl::Status CheckOrWriteFormat(const Path& root) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(root));
  const auto has = [&](const char* name) {
    return std::ranges::find(names, name) != names.end();
  };
  if (!has(kFormatFile)) {
    // Opening a store removes files from these.
    for (const char* folder : {kBlobs, kModels, kScratch}) {
      if (!has(folder)) continue;
      return Unusable(root, absl::StrFormat("it has \"%s\" but no %s file",
                                            folder, kFormatFile));
    }
    return ReplaceFile(root / kFormatFile, absl::StrCat(kFormat, "\n"), root);
  }
  ASSIGN_OR_RETURN(std::string format, ReadFile(root / kFormatFile));
  absl::StripAsciiWhitespace(&format);
  if (format == kFormat) return absl::OkStatus();
  return Unusable(
      root, absl::StrFormat("its format is %s and this release reads \"%s\"",
                            Quote(format), kFormat));
}

}  // namespace

absl::StatusOr<StoreFolder> StoreFolder::Open(const Path& root) {
  RETURN_IF_ERROR(MakeFolders(root));
  ASSIGN_OR_RETURN(UniqueFd lock, OpenToRead(root));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return errno == EWOULDBLOCK
               ? Unusable(root, "another server is using it")
               : absl::ErrnoToStatus(errno, "cannot lock the store");
  }
  RETURN_IF_ERROR(CheckOrWriteFormat(root));
  for (const Path& folder :
       {root / kBlobs / kHash, root / kModels, root / kScratch}) {
    RETURN_IF_ERROR(MakeFolders(folder));
  }
  return StoreFolder(root, std::move(lock));
}

Path StoreFolder::scratch() const { return root_ / kScratch; }

Path StoreFolder::BlobPath(const std::string& digest) const {
  return root_ / kBlobs / kHash / *HexOf(digest);
}

absl::StatusOr<StoreFolder::Contents> StoreFolder::Scan() const {
  Contents contents;
  ASSIGN_OR_RETURN(const auto names, ListFolder(root_ / kModels));
  for (const std::string& name : names) {
    if (CheckModelName(name).ok()) RETURN_IF_ERROR(ScanModel(name, contents));
  }
  return contents;
}

absl::Status StoreFolder::ScanModel(const std::string& name,
                                    Contents& contents) const {
  ASSIGN_OR_RETURN(const auto files, ListFolder(ModelFolder(name)));
  int64_t& last_version = contents.last_versions[name];
  for (const std::string& file : files) {
    int64_t version = 0;
    absl::string_view stem = file;
    if (file == kLastVersionFile) {
      const Path path = ModelFolder(name) / file;
      ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
      if (!absl::SimpleAtoi(text, &version)) return Damaged(path);
    } else if (absl::ConsumeSuffix(&stem, kManifestSuffix) &&
               absl::SimpleAtoi(stem, &version)) {
      ASSIGN_OR_RETURN(v1::Manifest manifest, ReadManifest(name, version));
      manifest.clear_report();
      contents.manifests.push_back(std::move(manifest));
    }
    last_version = std::max(last_version, version);
  }
  return absl::OkStatus();
}

absl::Status StoreFolder::RemoveLeftovers(
    const std::vector<v1::Manifest>& manifests) const {
  std::set<Path> wanted;
  for (const v1::Manifest& manifest : manifests) {
    for (const v1::StoredFile& file : manifest.files()) {
      wanted.insert(BlobPath(file.digest()));
    }
  }
  for (const Path& folder : {scratch(), root_ / kBlobs / kHash}) {
    ASSIGN_OR_RETURN(const auto names, ListFolder(folder));
    for (const std::string& name : names) {
      if (wanted.contains(folder / name)) continue;
      RETURN_IF_ERROR(RemoveFile(folder / name));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Manifest> StoreFolder::ReadManifest(const std::string& name,
                                                       int64_t version) const {
  const Path path = ManifestPath(name, version);
  ASSIGN_OR_RETURN(const std::string json, ReadFile(path));
  std::optional<v1::Manifest> manifest = ParseManifest(json, name, version);
  if (!manifest) return Damaged(path);
  return *std::move(manifest);
}

absl::Status StoreFolder::WriteManifest(const v1::Manifest& manifest) const {
  const v1::ModelInfo& model = manifest.model();
  RETURN_IF_ERROR(MakeFolders(ModelFolder(model.name())));
  return ReplaceFile(ManifestPath(model.name(), model.version()),
                     FormatManifest(manifest), scratch());
}

absl::Status StoreFolder::RemoveManifest(const std::string& name,
                                         int64_t version) const {
  return RemoveFile(ManifestPath(name, version));
}

absl::Status StoreFolder::WriteLastVersion(const std::string& name,
                                           int64_t version) const {
  return ReplaceFile(ModelFolder(name) / kLastVersionFile,
                     absl::StrCat(version, "\n"), scratch());
}

Path StoreFolder::ModelFolder(const std::string& name) const {
  return root_ / kModels / name;
}

Path StoreFolder::ManifestPath(const std::string& name, int64_t version) const {
  return ModelFolder(name) / absl::StrCat(version, kManifestSuffix);
}

}  // namespace assay
