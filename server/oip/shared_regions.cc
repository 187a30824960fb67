#include "server/oip/shared_regions.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"
#include "base/body.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/report/fault.h"

namespace assay::oip {
namespace {

constexpr size_t kLongestName = 1024;

absl::Status CheckWithinObject(const SharedRegion& region, uint64_t offset,
                               uint64_t size) {
  struct stat status = {};
  fstat(region.object.get(), &status);
  const uint64_t bytes = S_ISREG(status.st_mode) ? status.st_size : 0;
  if (offset <= bytes && size <= bytes - offset) return absl::OkStatus();
  return Flatten(Fault(Rule::kRequestRange,
                       "%d bytes from %d pass the end of %s, which has %d",
                       size, offset, Quote(region.registered.key()), bytes));
}

absl::Status NotRegistered(const std::string& name) {
  return Flatten(Fault(Rule::kRequestPool,
                       "no region of shared memory is registered as %s",
                       Quote(name)));
}

}  // namespace

absl::StatusOr<std::string> SharedSpan::Read() const {
  RETURN_IF_ERROR(CheckWithinObject(*region, offset, size));
  std::string bytes(size, '\0');
  if (Body::OfFile(region->object.get(), offset + size)
          .ReadAt(offset, bytes)
          .ok())
    return bytes;
  return Flatten(Fault(Rule::kRequestRange, "%s shrank while it was read",
                       Quote(region->registered.key())));
}

absl::Status SharedSpan::Write(std::string_view bytes) const {
  RETURN_IF_ERROR(CheckWithinObject(*region, offset, bytes.size()));
  for (int64_t at = offset; !bytes.empty();) {
    const ssize_t written =
        pwrite(region->object.get(), bytes.data(), bytes.size(), at);
    if (written < 0)
      return absl::ErrnoToStatus(errno, "cannot write to shared memory");
    bytes.remove_prefix(written);
    at += written;
  }
  return absl::OkStatus();
}

bool SharedSpan::Overlaps(const SharedSpan& other) const {
  return region->inode == other.region->inode &&
         std::max(offset, other.offset) <
             std::min(offset + size, other.offset + other.size);
}

absl::Status SharedRegions::CheckAllowed() const {
  if (is_allowed_) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "shared memory is off; start the server with --allow-shared-memory");
}

absl::Status SharedRegions::Register(
    const std::string& identity,
    const inference::SystemSharedMemoryRegisterRequest& request) {
  RETURN_IF_ERROR(CheckAllowed());
  if (request.name().empty() || request.byte_size() == 0 ||
      std::max(request.name().size(), request.key().size()) > kLongestName) {
    return Flatten(
        Fault(Rule::kRequestPool,
              "a region needs a size above 0, and a name of 1 to %d bytes",
              kLongestName));
  }
  auto region =
      std::make_shared<SharedRegion>(SharedRegion{.registered = request});
  region->object =
      UniqueFd(shm_open(request.key().c_str(), O_RDWR | O_CLOEXEC, 0));
  struct stat status = {};
  if (!region->object.valid() || fstat(region->object.get(), &status) != 0) {
    const std::string cause = std::generic_category().message(errno);
    return Flatten(Fault(Rule::kRequestPool,
                         "cannot open the shared memory %s: %s",
                         Quote(request.key()), cause));
  }
  region->inode = status.st_ino;
  RETURN_IF_ERROR(
      CheckWithinObject(*region, request.offset(), request.byte_size()));

  const std::scoped_lock lock(mutex_);
  if (std::ssize(regions_) >= limits_.max_shared_regions) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the registered regions have reached ",
                     DescribeLimit(limits_, &Limits::max_shared_regions)));
  }
  if (regions_.try_emplace({identity, request.name()}, std::move(region))
          .second)
    return absl::OkStatus();
  return absl::AlreadyExistsError(absl::StrCat(
      "the region ", Quote(request.name()), " is already registered"));
}

void SharedRegions::Unregister(const std::string& identity,
                               const std::string& name) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(regions_, [&](const auto& entry) {
    return entry.first.first == identity &&
           (name.empty() || entry.first.second == name);
  });
}

absl::StatusOr<inference::SystemSharedMemoryStatusResponse>
SharedRegions::Describe(const std::string& identity,
                        const std::string& name) const {
  inference::SystemSharedMemoryStatusResponse response;
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, region] : regions_) {
    if (key.first != identity || (!name.empty() && key.second != name))
      continue;
    auto& status = (*response.mutable_regions())[key.second];
    status.set_name(key.second);
    status.set_key(region->registered.key());
    status.set_offset(region->registered.offset());
    status.set_byte_size(region->registered.byte_size());
  }
  if (name.empty() || !response.regions().empty()) return response;
  return absl::NotFoundError(NotRegistered(name).message());
}

absl::StatusOr<std::optional<SharedSpan>> SharedRegions::Locate(
    const std::string& identity, const Parameters& parameters) const {
  ASSIGN_OR_RETURN(const std::string name,
                   StringParameter(parameters, "shared_memory_region"));
  if (name.empty()) return std::nullopt;
  RETURN_IF_ERROR(CheckAllowed());
  ASSIGN_OR_RETURN(const int64_t offset,
                   CountParameter(parameters, "shared_memory_offset"));
  ASSIGN_OR_RETURN(const int64_t size,
                   CountParameter(parameters, "shared_memory_byte_size"));
  const std::scoped_lock lock(mutex_);
  const auto found = regions_.find({identity, name});
  if (found == regions_.end()) return NotRegistered(name);
  // Both lie within a file, and so fit.
  const auto start = static_cast<int64_t>(found->second->registered.offset());
  const auto room = static_cast<int64_t>(found->second->registered.byte_size());
  if (size > room - offset) {
    return Flatten(
        Fault(Rule::kRequestRange,
              "%d bytes from %d pass the end of the region %s, which has %d",
              size, offset, Quote(name), room));
  }
  return SharedSpan{found->second, start + offset, size};
}

}  // namespace assay::oip
