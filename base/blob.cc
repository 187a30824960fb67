#include "base/blob.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace assay {

Blob Blob::Copy(ByteSpan bytes) {
  auto copy = std::make_shared<const std::vector<std::byte>>(bytes.begin(),
                                                             bytes.end());
  return Blob(copy, *copy, /*mapped=*/false);
}

absl::StatusOr<Blob> Blob::Map(int fd) {
  struct stat file = {};
  if (fstat(fd, &file) != 0) return absl::ErrnoToStatus(errno, "fstat");
  if (!S_ISREG(file.st_mode)) {
    return absl::FailedPreconditionError(S_ISDIR(file.st_mode)
                                             ? "it is a folder, not a file"
                                             : "it is not a regular file");
  }
  const auto size = static_cast<size_t>(file.st_size);
  if (size == 0) return Blob();
  void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (address == MAP_FAILED) return absl::ErrnoToStatus(errno, "mmap");
  return Blob(std::shared_ptr<void>(
                  address, [size](void* mapped) { munmap(mapped, size); }),
              ByteSpan(static_cast<const std::byte*>(address), size),
              /*mapped=*/true);
}

void Blob::ReleasePages() const {
  if (mapped_)
    madvise(const_cast<std::byte*>(bytes_.data()), bytes_.size(),
            MADV_DONTNEED);
}

absl::StatusOr<Blob> Blob::Open(const std::string& path) {
  const std::string context =
      absl::StrCat("cannot read \"", Escape(path), "\"");
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return absl::ErrnoToStatus(errno, context);
  absl::StatusOr<Blob> blob = Map(fd);
  close(fd);
  if (blob.ok()) return blob;
  return absl::Status(blob.status().code(),
                      absl::StrCat(context, ": ", blob.status().message()));
}

}  // namespace assay
