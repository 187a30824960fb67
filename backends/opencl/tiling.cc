#include "backends/opencl/tiling.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_format.h"
#include "backends/opencl/disk_cache.h"
#include "backends/opencl/kernels/parameters.h"
#include "base/bytes.h"

namespace assay::opencl {
namespace {

// Changes along with the layout or the meaning of a Tiling.
constexpr char kCacheKey[] = "tiling 1";

constexpr std::array<Tile, Tiling::kUseCount> kGpuTiles = {
    {{128, 128, 16, 8, 8}, {64, 64, 16, 4, 4}, {128, 32, 16, 4, 4}}};
// With one tile for all uses, a processor compiles one program.
constexpr Tile kCpuTile = {64, 64, 32, 8, 8};

}  // namespace

bool Tile::Fits(const Capabilities& capabilities) const {
  const int64_t local_bytes =
      depth * (rows + columns + 2 * kLanes) * sizeof(float);
  return items() <= capabilities.largest_group && items() >= depth / kLanes &&
         local_bytes <= capabilities.local_memory;
}

Tile Tile::Smaller() const {
  Tile tile = *this;
  (rows / item_rows > columns / item_columns ? tile.rows : tile.columns) /= 2;
  tile.depth = std::min(depth, tile.items() * kLanes);
  return tile;
}

std::string Tile::ToString() const {
  return absl::StrFormat("%dx%dx%d in %dx%d", rows, columns, depth, item_rows,
                         item_columns);
}

Tiling DefaultTiling(const DeviceDescription& device) {
  const int units = std::max(device.info.compute_units, 1);
  Tiling tiling = device.info.kind == "cpu"
                      ? Tiling{{kCpuTile, kCpuTile, kCpuTile}, units}
                      : Tiling{kGpuTiles, 2 * units};
  for (Tile& tile : tiling.tiles) {
    while (!tile.Fits(device.capabilities) && tile.items() > 1) {
      tile = tile.Smaller();
    }
  }
  return tiling;
}

Tiling LoadTiling(const DeviceDescription& device) {
  const std::optional<std::string> stored =
      DiskCache(device.info).Read(kCacheKey);
  if (!stored || stored->size() != sizeof(Tiling)) return DefaultTiling(device);
  const auto tiling = LoadUnaligned<Tiling>(stored->data());
  // A driver's settings can lower its limits.
  const bool fits = std::ranges::all_of(tiling.tiles, [&](const Tile& tile) {
    return tile.Fits(device.capabilities);
  });
  return fits ? tiling : DefaultTiling(device);
}

absl::StatusOr<std::string> StoreTiling(const DeviceDescription& device,
                                        const Tiling& tiling) {
  const DiskCache cache(device.info);
  RETURN_IF_ERROR(
      cache.Write(kCacheKey, AsText(std::as_bytes(std::span(&tiling, 1)))));
  return cache.PathOf(kCacheKey).native();
}

}  // namespace assay::opencl
