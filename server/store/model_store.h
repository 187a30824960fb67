#ifndef ASSAY_SERVER_STORE_MODEL_STORE_H_
#define ASSAY_SERVER_STORE_MODEL_STORE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/store.pb.h"
#include "backends/pool/model_source.h"
#include "server/store/staged_model.h"

namespace assay {

// Models by name and version. It never looks inside one. A version's contents
// never change, and its number is never used again. NOT_FOUND means that the
// model or the version is not stored. Thread-safe.
class ModelStore {
 public:
  virtual ~ModelStore() = default;

  // Where to stage a model that may go to Add().
  virtual Path scratch_folder() const = 0;

  // Why models cannot be added or deleted, if so. Those in such a store have
  // never been validated, and their manifests hold no report.
  virtual absl::Status CheckWritable() const { return absl::OkStatus(); }

  // Takes in what others have changed. Call it before relying on that.
  virtual absl::Status Refresh() { return absl::OkStatus(); }

  // Stores the next version of `name`, durably, or stores nothing. May take the
  // files away from `staged`, but not if it is ABORTED: `highest` is given, and
  // is not the name's highest version, or 0 for none. See v1::Manifest for the
  // report and its context.
  virtual absl::StatusOr<v1::ModelInfo> Add(const std::string& name,
                                            const StagedModel& staged,
                                            const v1::Report& report,
                                            const std::string& report_context,
                                            std::optional<int64_t> highest) = 0;

  // Keeps a newer report, if the store can.
  virtual absl::Status ReplaceReport(const v1::ModelInfo& /*model*/,
                                     const v1::Report& /*report*/,
                                     const std::string& /*report_context*/) {
    return absl::OkStatus();
  }

  // Version 0 is the highest. Cheap enough for every request.
  virtual absl::StatusOr<v1::ModelInfo> Find(const std::string& name,
                                             int64_t version) const = 0;
  virtual absl::StatusOr<v1::Manifest> ReadManifest(
      const v1::ModelInfo& model) const = 0;
  // The files stay readable after a delete. DATA_LOSS if one is damaged.
  virtual absl::StatusOr<std::vector<OpenFile>> OpenFiles(
      const v1::ModelInfo& model) const = 0;
  // The first `count` versions that follow `after`, by name and then version.
  // Only those of `name`, unless it is empty.
  virtual absl::StatusOr<std::vector<v1::ModelInfo>> List(
      const std::string& name, const v1::ModelRef& after,
      int64_t count) const = 0;

  // Version 0 is every version. Returns those that were deleted.
  virtual absl::StatusOr<std::vector<int64_t>> Delete(const std::string& name,
                                                      int64_t version) = 0;
};

// A name that passes is safe in a path, a URL, a label and a log.
absl::Status CheckModelName(std::string_view name);

// What a store's methods return for a name that is not stored, or, with a
// `version` other than 0, for a version that is not.
absl::Status ModelNotFound(std::string_view name, int64_t version);

// What Add() checks.
absl::Status CheckHighest(std::optional<int64_t> expected, int64_t highest);
absl::Status CheckRoom(int64_t stored_bytes, int64_t new_bytes,
                       const Limits& limits);

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_MODEL_STORE_H_
