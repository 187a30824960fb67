#include "backends/container_limits.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace assay {
namespace {

// Version 2 has both numbers in one file, and version 1 has a file for each. No
// quota is spelled "max" or -1.
std::optional<int> QuotaOf(const std::string& folder) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, INT_MAX));
}

// Those of this process's group and of all above it.
std::vector<std::string> GroupFolders(const std::string& root,
                                      const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream groups(root + "proc/self/cgroup");
  // Lines are "id:controllers:path". Version 2 names no controllers.
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const bool unified = fields[1].empty();
    if (!unified &&
        !absl::StrContains("," + fields[1] + ",", "," + controller + ","))
      continue;
    const std::string mount =
        absl::StrCat(root, "sys/fs/cgroup/", unified ? "" : controller);
    std::string path = fields[2] + "/";
    for (size_t slash = 0; (slash = path.rfind('/')) != std::string::npos;) {
      path.resize(slash);
      folders.push_back(mount + path);
    }
  }
  return folders;
}

}  // namespace

std::optional<int> CpuQuota(const std::string& root) {
  std::optional<int> tightest;
  for (const std::string& folder : GroupFolders(root, "cpu")) {
    const std::optional<int> quota = QuotaOf(folder);
    if (quota && (!tightest || *quota < *tightest)) tightest = quota;
  }
  return tightest;
}

int64_t AvailableMemory(const std::string& root) {
  int64_t tightest = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  for (const std::string& folder : GroupFolders(root, "memory")) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      if (int64_t limit = 0; std::ifstream(folder + file) >> limit)
        tightest = std::min(tightest, limit);
    }
  }
  return tightest;
}

}  // namespace assay
