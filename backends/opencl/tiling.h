#ifndef ASSAY_BACKENDS_OPENCL_TILING_H_
#define ASSAY_BACKENDS_OPENCL_TILING_H_

// How a device divides a matrix product among its groups.

#include <array>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "backends/opencl/discovery.h"

namespace assay::opencl {

// As kernels/product_tiles.cl has them: powers of two, from 4 on.
struct Tile {
  int items() const { return rows / item_rows * (columns / item_columns); }
  bool Fits(const Capabilities& capabilities) const;
  // The next to try if this one does not fit. Requires more than one item.
  Tile Smaller() const;
  std::string ToString() const;
  bool operator==(const Tile&) const = default;

  int32_t rows;
  int32_t columns;
  int32_t depth;
  int32_t item_rows;
  int32_t item_columns;
};

struct Tiling {
  // For a product that fills the device with large tiles, one that does not,
  // and one with few columns.
  enum Use : uint8_t { kLarge, kSmall, kNarrow, kUseCount };

  bool operator==(const Tiling&) const = default;

  std::array<Tile, kUseCount> tiles;
  // The groups that keep the device busy. A product with fewer tiles is also
  // split along its depth.
  int32_t busy_groups;
};

// From the device's kind and limits.
Tiling DefaultTiling(const DeviceDescription& device);
// What StoreTiling() left in the DiskCache, or else the default.
Tiling LoadTiling(const DeviceDescription& device);
// Gives the file's path.
absl::StatusOr<std::string> StoreTiling(const DeviceDescription& device,
                                        const Tiling& tiling);

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_TILING_H_
