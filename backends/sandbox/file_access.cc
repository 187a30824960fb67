#include "backends/sandbox/file_access.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "absl/strings/str_split.h"
#include "base/paths.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

// From Landlock's third version on.
constexpr uint64_t kTruncate = LANDLOCK_ACCESS_FS_REFER << 1;
constexpr uint64_t kReading = LANDLOCK_ACCESS_FS_EXECUTE |
                              LANDLOCK_ACCESS_FS_READ_FILE |
                              LANDLOCK_ACCESS_FS_READ_DIR;
constexpr uint64_t kOfFiles = LANDLOCK_ACCESS_FS_EXECUTE |
                              LANDLOCK_ACCESS_FS_READ_FILE |
                              LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;
constexpr uint64_t kMakingDevices =
    LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_CHAR;

int64_t LandlockVersion() {
  return syscall(SYS_landlock_create_ruleset, nullptr, 0,
                 LANDLOCK_CREATE_RULESET_VERSION);
}

uint64_t AllRights() {
  // The second and the third version each added the next bit.
  const int64_t added = std::clamp<int64_t>(LandlockVersion() - 1, 0, 2);
  return (LANDLOCK_ACCESS_FS_REFER << added) - 1;
}

std::vector<std::string> NamesIn(const Path& folder) {
  return ListFolder(folder).value_or(std::vector<std::string>());
}

// Landlock only grants, so a folder that holds something hidden is granted
// entry by entry. No path has a link in it.
void Grant(int rules, const Path& path, uint64_t rights,
           const std::vector<Path>& hidden) {
  if (std::ranges::any_of(
          hidden, [&](const Path& secret) { return IsUnder(path, secret); }))
    return;
  if (std::ranges::any_of(
          hidden, [&](const Path& secret) { return IsUnder(secret, path); })) {
    for (const std::string& name : NamesIn(path))
      Grant(rules, path / name, rights, hidden);
    return;
  }
  const UniqueFd place(open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  std::error_code ignored;
  const landlock_path_beneath_attr rule = {
      .allowed_access =
          fs::is_directory(path, ignored) ? rights : rights & kOfFiles,
      .parent_fd = place.get()};
  // A rule that fails grants nothing.
  syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

std::vector<Path> RealPaths(const std::vector<Path>& paths) {
  std::vector<Path> real(paths.size());
  std::ranges::transform(paths, real.begin(), RealPath);
  std::erase(real, Path());
  return real;
}

}  // namespace

FileAccess AccessForDrivers(const Path& cache) {
  FileAccess access = {
      .readable = {"/usr", "/lib", "/lib64", "/bin", "/opt", "/sys", "/proc",
                   "/etc/OpenCL", "/etc/ld.so.cache", "/etc/nvidia",
                   "/dev/urandom", "/dev/random"},
      // Drivers name their threads through /proc/self.
      .writable = {cache, "/proc/self", "/dev/null", "/dev/zero"}};
  for (const std::string& name : NamesIn("/dev")) {
    for (const char* start :
         {"nvidia", "dri", "kfd", "accel", "dxg", "mali", "kgsl"}) {
      if (name.starts_with(start))
        access.writable.push_back("/dev" / Path(name));
    }
  }
  for (const char* variable : {"LD_LIBRARY_PATH", "OCL_ICD_VENDORS"}) {
    const char* paths = std::getenv(variable);
    for (const absl::string_view path :
         absl::StrSplit(paths == nullptr ? "" : paths, ':'))
      access.readable.emplace_back(std::string(path));
  }
  return access;
}

bool CanRestrictFiles() { return LandlockVersion() > 0; }

absl::Status RestrictFiles(const FileAccess& access) {
  const landlock_ruleset_attr handled = {.handled_access_fs = AllRights()};
  const UniqueFd rules(static_cast<int>(
      syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0)));
  if (!rules.valid()) return absl::ErrnoToStatus(errno, "Landlock");
  const std::vector<Path> hidden = RealPaths(access.hidden);
  for (const Path& path : RealPaths(access.readable))
    Grant(rules.get(), path, kReading, hidden);
  for (const Path& path : RealPaths(access.writable))
    Grant(rules.get(), path, handled.handled_access_fs & ~kMakingDevices,
          hidden);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      syscall(SYS_landlock_restrict_self, rules.get(), 0) != 0)
    return absl::ErrnoToStatus(errno, "Landlock");
  return absl::OkStatus();
}

}  // namespace assay
