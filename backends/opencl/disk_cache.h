#ifndef ASSAY_BACKENDS_OPENCL_DISK_CACHE_H_
#define ASSAY_BACKENDS_OPENCL_DISK_CACHE_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "backends/backend_kind.h"
#include "base/files.h"

namespace assay::opencl {

// $ASSAY_CACHE_DIR, $XDG_CACHE_HOME/assay or ~/.cache/assay. Empty if the first
// is set and empty.
Path CacheFolder();

// What later processes can reuse on the same device and driver. Any number of
// them may share it.
class DiskCache {
 public:
  // Lies in CacheFolder(), if there is one.
  explicit DiskCache(const DeviceInfo& device);

  // Whether $ASSAY_CACHE_DIR is what chose the folder.
  static bool IsRequested();
  bool exists() const { return !folder_.empty(); }
  Path PathOf(std::string_view key) const;

  // Nothing for an entry that is missing or damaged.
  std::optional<std::string> Read(std::string_view key) const;
  absl::Status Write(std::string_view key, std::string_view contents) const;

 private:
  Path folder_;
  std::string device_;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_DISK_CACHE_H_
