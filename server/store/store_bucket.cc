#include "server/store/store_bucket.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "remote/s3_url.h"
#include "server/store/manifest.h"
#include "server/store/model_store.h"

namespace assay {
namespace {

constexpr char kFormat[] = "assay-s3-store 1\n";
constexpr int64_t kLargestManifest = int64_t{256} << 20;
constexpr std::chrono::hours kLongestUpload(24);

}  // namespace

absl::StatusOr<StoreBucket> StoreBucket::Open(const std::string& url) {
  ASSIGN_OR_RETURN(const S3Url place, S3Url::Parse(url));
  ASSIGN_OR_RETURN(S3Bucket bucket, S3Bucket::Open(place.bucket));
  StoreBucket store(std::move(bucket), place.AsFolder());
  RETURN_IF_ERROR(store.CheckOrWriteFormat());
  return store;
}

absl::Status StoreBucket::CheckOrWriteFormat() const {
  const std::string key = prefix_ + "FORMAT";
  const auto unusable = [&](const std::string& reason) {
    return absl::FailedPreconditionError(
        absl::StrFormat("cannot use %s as the store: %s",
                        Quote(bucket_.UrlOf(prefix_)), reason));
  };
  absl::StatusOr<std::string> format = bucket_.Get(key, 1024);
  if (format.ok()) {
    if (*format == kFormat) return absl::OkStatus();
    return unusable(absl::StrCat("its format is ", Quote(*format),
                                 " and this release reads ", Quote(kFormat)));
  }
  if (!absl::IsNotFound(format.status())) return format.status();
  for (const char* folder : {"files/", "models/"}) {
    RETURN_IF_ERROR(bucket_.List(prefix_ + folder, [&](const S3Object&) {
      // Another replica may just have made it.
      return bucket_.Head(key).ok()
                 ? absl::OkStatus()
                 : unusable(absl::StrCat("it has ", folder, " but no FORMAT"));
    }));
  }
  // The second write finds out whether the service keeps to conditions.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const absl::Status status =
        bucket_.Put(key, Body::OfBytes(kFormat), {.is_new = true});
    if (absl::IsAborted(status)) return absl::OkStatus();
    RETURN_IF_ERROR(status);
  }
  bucket_.Delete(key).IgnoreError();
  return unusable(
      "the service ignores If-None-Match, so replicas could overwrite each "
      "other's versions");
}

absl::StatusOr<std::vector<StoreBucket::Version>> StoreBucket::ListVersions(
    const std::string& name) const {
  const std::string models = prefix_ + "models/";
  std::vector<Version> versions;
  RETURN_IF_ERROR(bucket_.List(
      name.empty() ? models : models + name + "/", [&](const S3Object& object) {
        const Path path =
            object.key.substr(std::min(models.size(), object.key.size()));
        Version version = {.name = path.parent_path(),
                           .is_deleted = object.size_bytes == 0};
        if (absl::SimpleAtoi(path.stem().native(), &version.number) &&
            version.number > 0 && CheckModelName(version.name).ok() &&
            object.key == ManifestKey(version.name, version.number))
          versions.push_back(std::move(version));
        return absl::OkStatus();
      }));
  return versions;
}

absl::StatusOr<v1::Manifest> StoreBucket::ReadManifest(const std::string& name,
                                                       int64_t version) const {
  const std::string key = ManifestKey(name, version);
  ASSIGN_OR_RETURN(const std::string json, bucket_.Get(key, kLargestManifest));
  if (json.empty()) return ModelNotFound(name, version);
  std::optional<v1::Manifest> manifest = ParseManifest(json, name, version);
  if (manifest && !manifest->upload_id().empty() &&
      std::ranges::all_of(manifest->upload_id(), absl::ascii_isxdigit))
    return *std::move(manifest);
  return absl::DataLossError(
      absl::StrCat("the store's ", Escape(bucket_.UrlOf(key)), " is damaged"));
}

absl::Status StoreBucket::CreateManifest(const v1::Manifest& manifest) const {
  const v1::ModelInfo& model = manifest.model();
  absl::Status status =
      bucket_.Put(ManifestKey(model.name(), model.version()),
                  Body::OfBytes(FormatManifest(manifest)), {.is_new = true});
  if (!absl::IsAborted(status)) return status;
  // If an answer was lost, the retry has met this very manifest.
  const absl::StatusOr<v1::Manifest> winner =
      ReadManifest(model.name(), model.version());
  if (!winner.ok())
    return absl::IsNotFound(winner.status()) ? status : winner.status();
  return winner->upload_id() == manifest.upload_id() ? absl::OkStatus()
                                                     : status;
}

absl::Status StoreBucket::UpdateManifest(
    const v1::ModelInfo& model,
    absl::FunctionRef<void(v1::Manifest&)> change) const {
  const std::string key = ManifestKey(model.name(), model.version());
  ASSIGN_OR_RETURN(const S3Object before, bucket_.Head(key));
  ASSIGN_OR_RETURN(v1::Manifest manifest,
                   ReadManifest(model.name(), model.version()));
  change(manifest);
  return bucket_.Put(key, Body::OfBytes(FormatManifest(manifest)),
                     {.etag = before.etag});
}

absl::Status StoreBucket::EmptyManifest(const v1::ModelInfo& model) const {
  return bucket_.Put(ManifestKey(model.name(), model.version()), {});
}

absl::Status StoreBucket::WriteFile(const v1::Manifest& manifest,
                                    const v1::StoredFile& file,
                                    const Body& body) const {
  return bucket_.Put(FileKey(manifest, file), body);
}

absl::Status StoreBucket::ReadFile(const v1::Manifest& manifest,
                                   const v1::StoredFile& file,
                                   const ByteSink& sink) const {
  return bucket_.Read(FileKey(manifest, file), sink);
}

absl::Status StoreBucket::RemoveFiles(const v1::Manifest& manifest) const {
  for (const v1::StoredFile& file : manifest.files()) {
    RETURN_IF_ERROR(bucket_.Delete(FileKey(manifest, file)));
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> StoreBucket::CountBytes() const {
  int64_t bytes = 0;
  RETURN_IF_ERROR(bucket_.List(prefix_ + "files/", [&](const S3Object& object) {
    bytes = SaturatingAdd(bytes, object.size_bytes);
    return absl::OkStatus();
  }));
  return bytes;
}

absl::Status StoreBucket::RemoveLeftovers() const {
  const std::string files = prefix_ + "files/";
  const auto long_ago = std::chrono::system_clock::now() - kLongestUpload;
  // By name, then by upload.
  std::map<std::string, std::map<std::string, std::vector<S3Object>>> uploads;
  RETURN_IF_ERROR(bucket_.List(files, [&](const S3Object& object) {
    const std::vector<std::string> parts =
        absl::StrSplit(absl::StripPrefix(object.key, files), '/');
    if (parts.size() == 3) uploads[parts[0]][parts[1]].push_back(object);
    return absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(const std::vector<Version> versions, ListVersions(""));
  std::map<std::string, std::vector<int64_t>> stored;
  for (const Version& version : versions) {
    if (!version.is_deleted) stored[version.name].push_back(version.number);
  }
  for (auto& [name, by_upload] : uploads) {
    // Then there is none, and no manifest need be read.
    if (by_upload.size() == stored[name].size()) continue;
    for (const int64_t version : stored[name]) {
      ASSIGN_OR_RETURN(const v1::Manifest manifest,
                       ReadManifest(name, version));
      by_upload.erase(manifest.upload_id());
    }
    for (const auto& [upload_id, objects] : by_upload) {
      if (std::ranges::max(objects, {}, &S3Object::modified).modified >
          long_ago)
        continue;
      for (const S3Object& object : objects)
        RETURN_IF_ERROR(bucket_.Delete(object.key));
    }
  }
  return absl::OkStatus();
}

std::string StoreBucket::ManifestKey(const std::string& name,
                                     int64_t version) const {
  return absl::StrCat(prefix_, "models/", name, "/", version, ".json");
}

std::string StoreBucket::FileKey(const v1::Manifest& manifest,
                                 const v1::StoredFile& file) const {
  return absl::StrCat(prefix_, "files/", manifest.model().name(), "/",
                      manifest.upload_id(), "/", *HexOf(file.digest()));
}

}  // namespace assay
