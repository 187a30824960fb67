#ifndef ASSAY_SERVER_OIP_SHARED_REGIONS_H_
#define ASSAY_SERVER_OIP_SHARED_REGIONS_H_

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/unique_fd.h"
#include "inference/inference.pb.h"
#include "server/oip/parameters.h"
#include "validator/ir/limits.h"

namespace assay::oip {

struct SharedRegion {
  inference::SystemSharedMemoryRegisterRequest registered;
  // Never mapped: a client that shrinks its object would make the server fault.
  UniqueFd object;
  ino_t inode = 0;
};

// The bytes of a region that one tensor is given. It keeps the region open.
struct SharedSpan {
  absl::StatusOr<std::string> Read() const;
  absl::Status Write(std::string_view bytes) const;
  bool Overlaps(const SharedSpan& other) const;

  std::shared_ptr<const SharedRegion> region;
  // From the start of the object.
  int64_t offset = 0;
  int64_t size = 0;
};

// The system shared memory that callers have registered. Each identity has
// names of its own. Thread-safe.
class SharedRegions {
 public:
  SharedRegions(bool is_allowed, const Limits& limits)
      : is_allowed_(is_allowed), limits_(limits) {}

  bool is_allowed() const { return is_allowed_; }

  absl::Status Register(
      const std::string& identity,
      const inference::SystemSharedMemoryRegisterRequest& request);
  // In both, an empty `name` is all.
  void Unregister(const std::string& identity, const std::string& name);
  absl::StatusOr<inference::SystemSharedMemoryStatusResponse> Describe(
      const std::string& identity, const std::string& name) const;

  // Empty unless a tensor with these parameters is in shared memory.
  absl::StatusOr<std::optional<SharedSpan>> Locate(
      const std::string& identity, const Parameters& parameters) const;

 private:
  absl::Status CheckAllowed() const;

  const bool is_allowed_;
  const Limits limits_;
  mutable std::mutex mutex_;
  // By identity and name.
  std::map<std::pair<std::string, std::string>,
           std::shared_ptr<const SharedRegion>>
      regions_;
};

}  // namespace assay::oip

#endif  // ASSAY_SERVER_OIP_SHARED_REGIONS_H_
