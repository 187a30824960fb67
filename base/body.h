#ifndef ASSAY_BASE_BODY_H_
#define ASSAY_BASE_BODY_H_

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "absl/status/status.h"

namespace assay {

// Takes bytes in order, piece by piece. An error ends the transfer, and is its
// result.
using ByteSink = std::function<absl::Status(std::string_view)>;

// A view of bytes to send, which can be read any number of times. It owns
// neither the memory nor the file.
class Body {
 public:
  Body() = default;
  static Body OfBytes(std::string_view bytes);
  // The first `size` bytes of a file that is open for reading.
  static Body OfFile(int descriptor, int64_t size);

  int64_t size() const { return size_; }
  // Up to `size` bytes from `offset`, which must lie within this body.
  Body Slice(int64_t offset, int64_t size) const;

  // Fills `buffer` from `offset` on. DATA_LOSS if the file has become shorter.
  absl::Status ReadAt(int64_t offset, std::span<char> buffer) const;
  absl::Status ReadAll(const ByteSink& sink) const;

 private:
  std::string_view bytes_;
  int descriptor_ = -1;
  int64_t start_ = 0;
  int64_t size_ = 0;
};

}  // namespace assay

#endif  // ASSAY_BASE_BODY_H_
