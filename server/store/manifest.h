#ifndef ASSAY_SERVER_STORE_MANIFEST_H_
#define ASSAY_SERVER_STORE_MANIFEST_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "assay/v1/store.pb.h"
#include "backends/pool/model_source.h"
#include "server/store/staged_model.h"

// What all stores know of a version.
namespace assay {

// All but the version's number, stamped with the present time.
v1::Manifest NewManifest(const std::string& name, const StagedModel& staged,
                         const v1::Report& report,
                         const std::string& report_context);

// As in ModelInfo.
std::string DigestOfFiles(const v1::Manifest& manifest);

std::string FormatManifest(const v1::Manifest& manifest);

// Empty unless it is a whole manifest of that version.
std::optional<v1::Manifest> ParseManifest(const std::string& json,
                                          const std::string& name,
                                          int64_t version);

// Reads all of `opened`, which are the manifest's files. DATA_LOSS unless they
// have its digests.
absl::Status VerifyFiles(const v1::Manifest& manifest,
                         std::span<const OpenFile> opened);

absl::Status FileIsDamaged(const v1::StoredFile& file, const std::string& how);

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_MANIFEST_H_
