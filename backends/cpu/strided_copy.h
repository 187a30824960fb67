#ifndef ASSAY_BACKENDS_CPU_STRIDED_COPY_H_
#define ASSAY_BACKENDS_CPU_STRIDED_COPY_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/cpu/simd/moves.h"
#include "backends/kernel.h"
#include "validator/ir/region.h"

namespace assay::cpu {

// A copy between two regions, as the fewest loops over the longest runs.
class StridedCopy {
 public:
  // The regions have equal extents, and are not empty.
  StridedCopy(Target target, int64_t element_bytes, Region source,
              Region destination);

  // Both point at the start of their tensors.
  void Run(const std::byte* from, std::byte* to) const;
  // The same on as many of the context's threads as it is worth.
  absl::Status Run(KernelContext& context, const std::byte* from,
                   std::byte* to) const;

 private:
  void ChooseGrid();
  // Runs the grid within the first `depth` loops.
  void Walk(size_t depth, const std::byte* from, std::byte* to) const;

  int64_t from_offset_;
  int64_t to_offset_;
  double work_;
  CopyGrid grid_;
  GridCopier copier_;
  // Around the grid, the innermost first.
  std::vector<RowCopy::Loop> loops_;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_STRIDED_COPY_H_
