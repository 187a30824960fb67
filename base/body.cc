#include "base/body.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>

#include "base/status_macros.h"

namespace assay {

Body Body::OfBytes(std::string_view bytes) {
  Body body;
  body.bytes_ = bytes;
  body.size_ = std::ssize(bytes);
  return body;
}

Body Body::OfFile(int descriptor, int64_t size) {
  Body body;
  body.descriptor_ = descriptor;
  body.size_ = size;
  return body;
}

Body Body::Slice(int64_t offset, int64_t size) const {
  Body slice = *this;
  slice.start_ += offset;
  slice.size_ = std::min(size, size_ - offset);
  return slice;
}

absl::Status Body::ReadAt(int64_t offset, std::span<char> buffer) const {
  if (descriptor_ < 0) {
    bytes_.copy(buffer.data(), buffer.size(), start_ + offset);
    return absl::OkStatus();
  }
  while (!buffer.empty()) {
    const ssize_t got =
        pread(descriptor_, buffer.data(), buffer.size(), start_ + offset);
    if (got < 0) return absl::ErrnoToStatus(errno, "cannot read a file");
    if (got == 0) return absl::DataLossError("a file is shorter than it was");
    buffer = buffer.subspan(got);
    offset += got;
  }
  return absl::OkStatus();
}

absl::Status Body::ReadAll(const ByteSink& sink) const {
  std::string piece;
  for (int64_t offset = 0; offset < size_; offset += std::ssize(piece)) {
    piece.resize(std::min<int64_t>(size_ - offset, 1 << 18));
    RETURN_IF_ERROR(ReadAt(offset, piece));
    RETURN_IF_ERROR(sink(piece));
  }
  return absl::OkStatus();
}

}  // namespace assay
