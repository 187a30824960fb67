#ifndef ASSAY_BACKENDS_CPU_TILED_PRODUCT_H_
#define ASSAY_BACKENDS_CPU_TILED_PRODUCT_H_

#include <cstdint>
#include <vector>

#include "backends/cpu/packed_filter.h"
#include "backends/cpu/staging.h"
#include "backends/cpu/window.h"

namespace assay::cpu {

// How a convolution becomes a matrix product for each tile. Tiles are whole
// rows or part of one row, so their pixels are contiguous in the output.
struct TiledProduct {
  // With about `pixels` in a tile, and a number of tiles that suits `threads`.
  TiledProduct(const Window& window, const PackedFilter& filter,
               DataType input_type, int64_t pixels, int threads);

  Tiling tiling;
  Staging staging;
  // As in GemmTask.
  std::vector<int64_t> rows;
  std::vector<int64_t> runs;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_TILED_PRODUCT_H_
