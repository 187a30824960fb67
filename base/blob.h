#ifndef ASSAY_BASE_BLOB_H_
#define ASSAY_BASE_BLOB_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/bytes.h"

namespace assay {

// Read-only bytes at a fixed address. Copies share them.
class Blob {
 public:
  Blob() = default;

  static Blob Copy(ByteSpan bytes);
  // Maps a regular file. Pages are read when touched, so the file must not
  // change while the blob lives. `fd` may be closed afterwards.
  static absl::StatusOr<Blob> Map(int fd);
  static absl::StatusOr<Blob> Open(const std::string& path);

  ByteSpan bytes() const { return bytes_; }

  // Stops a mapped file's pages from counting as this process's memory, until
  // they are next read.
  void ReleasePages() const;

 private:
  Blob(std::shared_ptr<const void> owner, ByteSpan bytes, bool mapped)
      : owner_(std::move(owner)), bytes_(bytes), mapped_(mapped) {}

  std::shared_ptr<const void> owner_;
  ByteSpan bytes_;
  bool mapped_ = false;
};

}  // namespace assay

#endif  // ASSAY_BASE_BLOB_H_
