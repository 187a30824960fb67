#ifndef ASSAY_BACKENDS_CPU_SIMD_COPY_ROWS_H_
#define ASSAY_BACKENDS_CPU_SIMD_COPY_ROWS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// Kernels treat both 8-bit types as uint8: flipping the top bit of an int8 adds
// 128 to it.
struct ByteEncoding {
  uint8_t flip = 0;
  // After the flip.
  uint8_t zero_point = 0;
};

// A grid of rows of `width` elements each.
struct RowCopy {
  // Strides are in bytes.
  struct Loop {
    int64_t count = 1;
    int64_t from_stride = 0;
    int64_t to_stride = 0;
  };

  const std::byte* from;
  std::byte* to;
  Loop outer;
  Loop inner;
  int64_t width;
};

// Turns a tensor's elements into those of `word`. Floats stay as they are.
// Bytes are flipped, and for Word::kPair widened, less their zero point.
void CopyRows(Target target, Word word, ByteEncoding encoding,
              const RowCopy& copy);

// Rows of bytes that lie under each other, `count` runs of `width` each.
struct RowStack {
  // As many as a word has elements. Null for a row of real zeros.
  std::array<const std::byte*, kWordBytes> rows;
  int64_t count;
  int64_t width;
  // In bytes, from one run to the next.
  int64_t stride;
};

// Makes a dense word of each column, with elements as CopyRows() gives them.
// Writes up to four vectors past the end.
void StackRows(Target target, Word word, ByteEncoding encoding,
               const RowStack& stack, std::byte* to);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_COPY_ROWS_H_
