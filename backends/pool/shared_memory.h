#ifndef ASSAY_BACKENDS_POOL_SHARED_MEMORY_H_
#define ASSAY_BACKENDS_POOL_SHARED_MEMORY_H_

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "absl/status/statusor.h"
#include "base/unique_fd.h"

namespace assay {

// Memory that two processes map. Either may grow it and neither can shrink it,
// so one cannot make the other fault.
class SharedMemory {
 public:
  static absl::StatusOr<SharedMemory> Create();
  // Of the fd() that the other process sent.
  explicit SharedMemory(UniqueFd file) : file_(std::move(file)) {}

  int fd() const { return file_.get(); }

  // The first `size` bytes. Earlier views are no longer valid.
  absl::StatusOr<std::span<std::byte>> View(size_t size);

  // Gives back the pages of an unusually large view, whose contents are lost.
  void Trim();

 private:
  UniqueFd file_;
  std::shared_ptr<void> mapping_;
  size_t mapped_ = 0;
  size_t viewed_ = 0;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_SHARED_MEMORY_H_
