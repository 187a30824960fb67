#ifndef ASSAY_BACKENDS_REFERENCE_INDEX_ROWS_H_
#define ASSAY_BACKENDS_REFERENCE_INDEX_ROWS_H_

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "backends/kernel.h"
#include "validator/ir/elements.h"

namespace assay::reference {

inline absl::Status IndexError(int64_t element, int64_t index, int64_t least,
                               int64_t extent) {
  return DataError("element %d of the indices is %d but must be in [%d, %d)",
                   element, index, least, extent);
}

// The row-major position that one row of `indices` names in axes with these
// extents. With `negative_indices`, an index may count from the back.
inline absl::StatusOr<int64_t> Position(const TensorView& indices, int64_t row,
                                        std::span<const int64_t> extents,
                                        bool negative_indices = false) {
  int64_t position = 0;
  int64_t element = row * std::ssize(extents);
  for (const int64_t extent : extents) {
    const int64_t index = LoadInteger(indices.dtype, indices.data, element);
    const int64_t least = negative_indices ? -extent : 0;
    if (index < least || index >= extent)
      return IndexError(element, index, least, extent);
    position = position * extent + (index < 0 ? index + extent : index);
    ++element;
  }
  return position;
}

// The fault of the first row that has one, which some row must.
inline absl::Status FirstIndexError(const TensorView& indices,
                                    std::span<const int64_t> extents,
                                    bool negative_indices) {
  for (int64_t row = 0;; ++row)
    RETURN_IF_ERROR(Position(indices, row, extents, negative_indices).status());
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_INDEX_ROWS_H_
