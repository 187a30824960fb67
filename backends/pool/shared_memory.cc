#include "backends/pool/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <bit>
#include <cerrno>

namespace assay {

absl::StatusOr<SharedMemory> SharedMemory::Create() {
  UniqueFd file(memfd_create("assay-tensors", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file.valid() ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) != 0) {
    return absl::ErrnoToStatus(errno, "cannot create shared memory");
  }
  return SharedMemory(std::move(file));
}

absl::StatusOr<std::span<std::byte>> SharedMemory::View(size_t size) {
  if (size > mapped_) {
    // Pages cost nothing until they are touched.
    const size_t capacity = std::bit_ceil(size);
    struct stat file = {};
    if (fstat(fd(), &file) != 0 ||
        (std::cmp_less(file.st_size, capacity) &&
         ftruncate(fd(), static_cast<off_t>(capacity)) != 0)) {
      return absl::ErrnoToStatus(errno, "cannot grow shared memory");
    }
    void* address =
        mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, fd(), 0);
    if (address == MAP_FAILED) {
      return absl::ErrnoToStatus(errno, "cannot map shared memory");
    }
    mapping_.reset(address,
                   [capacity](void* mapped) { munmap(mapped, capacity); });
    mapped_ = capacity;
  }
  viewed_ = size;
  return std::span(static_cast<std::byte*>(mapping_.get()), size);
}

void SharedMemory::Trim() {
  constexpr size_t kKept = size_t{16} << 20;
  if (std::exchange(viewed_, 0) <= kKept) return;
  madvise(static_cast<std::byte*>(mapping_.get()) + kKept, mapped_ - kKept,
          MADV_REMOVE);
}

}  // namespace assay
