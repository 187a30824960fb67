#ifndef ASSAY_BACKENDS_POOL_MODEL_SOURCE_H_
#define ASSAY_BACKENDS_POOL_MODEL_SOURCE_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/unique_fd.h"

namespace assay {

struct OpenFile {
  // As in ModelFile.
  std::string name;
  // Read-only, and of a file that no longer changes.
  UniqueFd descriptor;
};

// Where the pool gets a model's bytes when it has to start a worker.
struct ModelSource {
  // Never stands for other bytes, even after an unload.
  std::string id;
  // The model first, then files that it names. Called on the caller's thread.
  std::function<absl::StatusOr<std::vector<OpenFile>>()> open;
  // Of all the files.
  int64_t size_bytes = 0;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_MODEL_SOURCE_H_
