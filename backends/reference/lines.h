#ifndef ASSAY_BACKENDS_REFERENCE_LINES_H_
#define ASSAY_BACKENDS_REFERENCE_LINES_H_

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

// A tensor as lines of `length` elements that lie `stride` apart.
struct Lines {
  // In both, a negative `axis` counts from the back.
  static Lines Along(const Extents& dims, int axis);
  // The axes from `axis` to the last as one.
  static Lines From(const Extents& dims, int axis);

  // Lines are numbered in the row-major order of the other axes.
  int64_t Offset(int64_t line, int64_t element) const {
    return (line / stride * length + element) * stride + line % stride;
  }
  // `values` has `length` elements, and the tensor holds floats.
  void Read(const TensorView& tensor, int64_t line,
            std::span<double> values) const;
  void Write(std::span<const double> values, const TensorView& tensor,
             int64_t line) const;

  int64_t length;
  int64_t stride;
};

// Sets each line of the output to what `change` makes of that line of the first
// input. Both hold floats and have one shape.
absl::Status MapLines(KernelContext& context, const Lines& lines,
                      absl::FunctionRef<void(std::span<double>)> change);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_LINES_H_
