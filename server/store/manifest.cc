#include "server/store/manifest.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/time_util.h"

namespace assay {

v1::Manifest NewManifest(const std::string& name, const StagedModel& staged,
                         const v1::Report& report,
                         const std::string& report_context) {
  v1::Manifest manifest = staged.Describe();
  *manifest.mutable_report() = report;
  manifest.set_report_context(report_context);
  v1::ModelInfo& model = *manifest.mutable_model();
  model.set_name(name);
  model.set_format(report.format());
  *model.mutable_create_time() =
      google::protobuf::util::TimeUtil::GetCurrentTime();
  return manifest;
}

std::string DigestOfFiles(const v1::Manifest& manifest) {
  if (manifest.files_size() == 1) return manifest.files(0).digest();
  // The first file's name is only a label, but the model refers to the others'.
  std::string list;
  for (const v1::StoredFile& file : manifest.files()) {
    if (!list.empty())
      absl::StrAppend(&list, file.name().size(), " ", file.name());
    absl::StrAppend(&list, " ", file.digest(), "\n");
  }
  return DigestOf(list);
}

std::string FormatManifest(const v1::Manifest& manifest) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  std::string json;
  // Fails only on an Any of an unknown type, and a manifest has no Any.
  MessageToJsonString(manifest, &json, options);
  return json;
}

std::optional<v1::Manifest> ParseManifest(const std::string& json,
                                          const std::string& name,
                                          int64_t version) {
  google::protobuf::util::JsonParseOptions options;
  // A later release may add fields without changing the format.
  options.ignore_unknown_fields = true;
  v1::Manifest manifest;
  const bool is_sound =
      JsonStringToMessage(json, &manifest, options).ok() &&
      manifest.model().name() == name &&
      manifest.model().version() == version && !manifest.files().empty() &&
      std::ranges::all_of(manifest.files(), [](const v1::StoredFile& file) {
        return HexOf(file.digest()).has_value();
      });
  return is_sound ? std::optional(std::move(manifest)) : std::nullopt;
}

absl::Status VerifyFiles(const v1::Manifest& manifest,
                         std::span<const OpenFile> opened) {
  for (int i = 0; i < manifest.files_size(); ++i) {
    const v1::StoredFile& file = manifest.files(i);
    const int descriptor = opened[i].descriptor.get();
    struct stat status = {};
    if (fstat(descriptor, &status) != 0 ||
        status.st_size != file.size_bytes()) {
      return FileIsDamaged(file,
                           absl::StrFormat("it has %d bytes in place of %d",
                                           status.st_size, file.size_bytes()));
    }
    const absl::StatusOr<std::string> digest =
        DigestOf(Body::OfFile(descriptor, file.size_bytes()));
    if (!digest.ok())
      return FileIsDamaged(file, std::string(digest.status().message()));
    if (*digest != file.digest())
      return FileIsDamaged(file, "its digest is now " + *digest);
  }
  return absl::OkStatus();
}

absl::Status FileIsDamaged(const v1::StoredFile& file, const std::string& how) {
  return absl::DataLossError(
      absl::StrFormat("the model's file %s (%s) is damaged or was changed: %s",
                      Quote(file.name()), file.digest(), how));
}

}  // namespace assay
