#ifndef ASSAY_BACKENDS_SANDBOX_FILE_ACCESS_H_
#define ASSAY_BACKENDS_SANDBOX_FILE_ACCESS_H_

#include <vector>

#include "absl/status/status.h"
#include "base/files.h"

namespace assay {

// Each path stands for all that is under it. Missing ones are ignored.
struct FileAccess {
  std::vector<Path> readable;
  std::vector<Path> writable;
  // Out of reach even if they are under one of the others.
  std::vector<Path> hidden;
};

// System folders and accelerators' device files, and `cache` for writing.
FileAccess AccessForDrivers(const Path& cache);

// Whether the kernel has Landlock.
bool CanRestrictFiles();

// For good, in this thread and in what it starts.
absl::Status RestrictFiles(const FileAccess& access);

}  // namespace assay

#endif  // ASSAY_BACKENDS_SANDBOX_FILE_ACCESS_H_
