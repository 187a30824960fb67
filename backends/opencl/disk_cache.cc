#include "backends/opencl/disk_cache.h"

#include <farmhash.h>

#include <cstdint>
#include <cstdlib>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"

namespace assay::opencl {
namespace {

constexpr char kFolderVariable[] = "ASSAY_CACHE_DIR";
constexpr size_t kFingerprintDigits = 32;

std::string Fingerprint(std::string_view bytes) {
  const util::uint128_t hash = util::Fingerprint128(bytes.data(), bytes.size());
  return absl::StrFormat("%016x%016x", util::Uint128High64(hash),
                         util::Uint128Low64(hash));
}

}  // namespace

Path CacheFolder() {
  if (const char* own = std::getenv(kFolderVariable)) return own;
  const char* shared = std::getenv("XDG_CACHE_HOME");
  if (shared != nullptr && *shared != '\0') return Path(shared) / "assay";
  const char* home = std::getenv("HOME");
  return home != nullptr ? Path(home) / ".cache" / "assay" : Path();
}

DiskCache::DiskCache(const DeviceInfo& device)
    : folder_(CacheFolder()),
      device_(absl::StrCat(device.name, "\n", device.compute_units, "\n",
                           device.details, "\n")) {}

bool DiskCache::IsRequested() {
  return std::getenv(kFolderVariable) != nullptr;
}

Path DiskCache::PathOf(std::string_view key) const {
  return folder_ / Fingerprint(device_ + std::string(key));
}

// An entry starts with the fingerprint of the rest, since a driver may crash on
// a damaged program.
std::optional<std::string> DiskCache::Read(std::string_view key) const {
  if (!exists()) return std::nullopt;
  const absl::StatusOr<std::string> entry = ReadFile(PathOf(key));
  if (!entry.ok() || entry->size() < kFingerprintDigits) return std::nullopt;
  std::string contents = entry->substr(kFingerprintDigits);
  if (!entry->starts_with(Fingerprint(contents))) return std::nullopt;
  return contents;
}

absl::Status DiskCache::Write(std::string_view key,
                              std::string_view contents) const {
  if (!exists()) {
    return absl::FailedPreconditionError(
        "there is no cache folder; set ASSAY_CACHE_DIR");
  }
  RETURN_IF_ERROR(MakeFolders(folder_));
  return ReplaceFile(PathOf(key), Fingerprint(contents).append(contents),
                     folder_);
}

}  // namespace assay::opencl
