#ifndef ASSAY_CLIENT_CLI_BATCH_FOLDER_H_
#define ASSAY_CLIENT_CLI_BATCH_FOLDER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace assay::cli {

// Files under a local folder or an s3:// prefix, by relative names with
// slashes. Thread-safe.
class Folder {
 public:
  using Visitor = std::function<absl::Status(const std::string& name)>;

  // Touches nothing yet.
  static absl::StatusOr<std::unique_ptr<Folder>> Open(const std::string& place);
  virtual ~Folder() = default;

  // At any depth, in no order, and without keeping the names.
  virtual absl::Status List(const Visitor& visit) const = 0;

  // NOT_FOUND if there is no such file.
  virtual absl::StatusOr<int64_t> SizeOf(const std::string& name) const = 0;
  virtual absl::StatusOr<std::string> Read(const std::string& name,
                                           int64_t offset,
                                           int64_t size) const = 0;
  // Whole or not at all, even if the process is killed.
  virtual absl::Status Write(const std::string& name,
                             std::string_view bytes) const = 0;
  // Does not mind a missing file.
  virtual absl::Status Remove(const std::string& name) const = 0;

  // False also for an empty file, which is what a power cut may leave.
  absl::StatusOr<bool> Has(const std::string& name) const;
};

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_BATCH_FOLDER_H_
