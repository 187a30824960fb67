#ifndef ASSAY_BACKENDS_CPU_SIMD_MOVES_H_
#define ASSAY_BACKENDS_CPU_SIMD_MOVES_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/cpu/simd/copy_rows.h"
#include "backends/cpu/simd/target.h"

namespace assay::cpu {

// Two nested loops that copy runs of bytes. Strides may be negative, and those
// of the source 0.
struct CopyGrid {
  int64_t run_bytes;
  RowCopy::Loop inner;
  RowCopy::Loop outer;
};

// Serves any count of the outer loop.
using GridCopier = void (*)(const CopyGrid& grid, const std::byte* from,
                            std::byte* to);
GridCopier ChooseCopier(Target target, const CopyGrid& grid);

// Copies between the runs at `positions` on one side, which count in runs, and
// consecutive runs on the other.
struct IndexedRuns {
  std::span<const int32_t> positions;
  int64_t run_bytes;
  // The positions are those of the target.
  bool scatters = false;
  // The same again, this many times in all, with the indexed side further on by
  // `row_bytes` each time.
  int64_t rows = 1;
  int64_t row_bytes = 0;
};
void CopyIndexed(Target target, const IndexedRuns& runs, const std::byte* from,
                 std::byte* to);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_MOVES_H_
