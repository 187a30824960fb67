#include "backends/pool/worker_confinement.h"

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <new>

#include "absl/strings/str_cat.h"
#include "backends/opencl/disk_cache.h"
#include "backends/pool/protocol.h"
#include "backends/sandbox/file_access.h"
#include "backends/sandbox/system_calls.h"
#include "base/status_macros.h"

namespace assay {
namespace {

void Lower(int resource, rlim_t value) {
  rlimit limit = {};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(value, limit.rlim_cur);
  setrlimit(resource, &limit);
}

// Those of a server that runs as root would let a worker look into it.
absl::Status DropCapabilities() {
  __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none = {};
  if (syscall(SYS_capset, &header, none.data()) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "capset");
}

// Has the drivers write in our cache folder, unless they were told otherwise.
FileAccess PrepareForDrivers() {
  const Path cache = opencl::CacheFolder();
  FileAccess access = AccessForDrivers(cache);
  if (cache.empty()) return access;
  MakeFolders(cache).IgnoreError();
  setenv("TMPDIR", cache.c_str(), 1);
  for (const char* variable : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH"}) {
    setenv(variable, (cache / "drivers").c_str(), 0);
    MakeFolders(access.writable.emplace_back(std::getenv(variable)))
        .IgnoreError();
  }
  return access;
}

absl::Status Explain(const absl::Status& status) {
  if (status.ok()) return status;
  return absl::InternalError(
      absl::StrCat("a worker cannot be confined (", status.message(),
                   "); --no-sandbox runs workers without"));
}

}  // namespace

absl::Status BeginConfinement(const internal::Task& task) {
  // When memory runs out, the kernel should end a worker and not the server.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  Lower(RLIMIT_DATA, LimitsOf(task).max_worker_bytes);
  std::set_new_handler([] { std::_Exit(kOutOfMemoryStatus); });
  if (!task.has_sandbox()) return absl::OkStatus();
  // A dump would hold callers' data, and could fill the disk.
  Lower(RLIMIT_CORE, 0);

  if ((task.needs_driver() || task.asks_driver()) && CanRestrictFiles()) {
    FileAccess access = PrepareForDrivers();
    const internal::Sandbox& sandbox = task.sandbox();
    access.hidden.assign(sandbox.hidden().begin(), sandbox.hidden().end());
    access.writable.insert(access.writable.end(), sandbox.allowed().begin(),
                           sandbox.allowed().end());
    RETURN_IF_ERROR(Explain(RestrictFiles(access)));
  }
  return Explain(DropCapabilities());
}

absl::Status FinishConfinement(const internal::Task& task) {
  if (!task.has_sandbox()) return absl::OkStatus();
  return Explain(RestrictSystemCalls(
      task.needs_driver() ? CallProfile::kDriver : CallProfile::kCompute));
}

}  // namespace assay
