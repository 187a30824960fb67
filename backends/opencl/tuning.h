#ifndef ASSAY_BACKENDS_OPENCL_TUNING_H_
#define ASSAY_BACKENDS_OPENCL_TUNING_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/opencl/tiling.h"

namespace assay::opencl {

// One value of one part of a Tiling.
struct Attempt {
  std::string setting;
  std::string value;
  // Or why it was of no use.
  absl::StatusOr<double> gflops;
  bool chosen = false;
};

struct Tuning {
  Tiling best;
  std::vector<Attempt> attempts;
};

// Those that are worth a try on some device.
std::span<const Tile> CandidateTiles();

// Times the default and those of `tiles` that fit, for each use. One that gives
// a wrong result is never chosen.
absl::StatusOr<Tuning> Tune(const DeviceDescription& description,
                            std::span<const Tile> tiles = CandidateTiles());

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_TUNING_H_
