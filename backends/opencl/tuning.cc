#include "backends/opencl/tuning.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "absl/strings/str_cat.h"
#include "backends/opencl/timed_product.h"

namespace assay::opencl {
namespace {

constexpr Tile kCandidates[] = {
    {128, 128, 32, 8, 8}, {128, 128, 16, 8, 8}, {128, 128, 8, 8, 8},
    {128, 64, 16, 8, 8},  {128, 64, 16, 8, 4},  {64, 64, 32, 8, 8},
    {64, 64, 16, 8, 4},   {64, 64, 16, 4, 4},   {32, 64, 32, 4, 4},
    {128, 32, 16, 8, 4},  {128, 32, 16, 4, 4},  {32, 32, 32, 4, 4},
    {64, 16, 16, 4, 4},
};

constexpr const char* kUseNames[Tiling::kUseCount] = {
    "large tile", "small tile", "narrow tile"};

// A layer of a transformer, a middle one of a residual network on one image,
// and a pointwise one with few channels. The rows of the first and the last are
// for each compute unit.
constexpr ProductSize kSizes[Tiling::kUseCount] = {
    {128, 768, 768}, {784, 128, 1152}, {512, 24, 144}};
// A late layer of a residual network, which has to be split to fill a device.
constexpr ProductSize kFewTiles = {49, 512, 4608};

constexpr int kRounds = 5;
// Enough that launching and waiting hardly count.
constexpr double kRoundSeconds = 0.01;
// The default stays unless another is faster by more than noise.
constexpr double kLeastGain = 1.03;

class Tuner {
 public:
  Tuner(const DeviceDescription& description, std::shared_ptr<Device> device)
      : description_(description),
        device_(std::move(device)),
        tuning_{DefaultTiling(description)} {}

  absl::Status ChooseTile(int use, std::span<const Tile> tiles) {
    std::vector<Tile> tried = {tuning_.best.tiles[use]};
    for (const Tile& tile : tiles) {
      if (tile != tried[0] && tile.Fits(description_.capabilities)) {
        tried.push_back(tile);
      }
    }
    ProductSize size = kSizes[use];
    if (use != Tiling::kSmall) size.rows *= units();
    for (const Tile& tile : tried) {
      Try(kUseNames[use], tile.ToString(), size,
          {{tile, tile, tile}, tuning_.best.busy_groups});
    }
    ASSIGN_OR_RETURN(const size_t fastest, ChooseAmongLast(tried.size()));
    tuning_.best.tiles[use] = tried[fastest];
    return absl::OkStatus();
  }

  absl::Status ChooseBusyGroups() {
    std::vector<int> tried = {tuning_.best.busy_groups};
    for (const int each : {1, 2, 4, 8}) {
      if (each * units() != tried[0]) tried.push_back(each * units());
    }
    for (const int groups : tried) {
      Try("busy groups", absl::StrCat(groups), kFewTiles,
          {tuning_.best.tiles, groups});
    }
    ASSIGN_OR_RETURN(const size_t fastest, ChooseAmongLast(tried.size()));
    tuning_.best.busy_groups = tried[fastest];
    return absl::OkStatus();
  }

  const Tuning& tuning() const { return tuning_; }

 private:
  int units() const { return std::max(description_.info.compute_units, 1); }

  absl::StatusOr<double> Gflops(ProductSize size, const Tiling& tiling) const {
    ASSIGN_OR_RETURN(const auto product,
                     TimedProduct::Prepare(device_, size, tiling));
    ASSIGN_OR_RETURN(double least, product->Seconds());
    const int runs =
        static_cast<int>(std::clamp(kRoundSeconds / least, 1.0, 1000.0));
    for (int round = 0; round < kRounds; ++round) {
      ASSIGN_OR_RETURN(const double seconds, product->Seconds(runs));
      least = std::min(least, seconds);
    }
    return size.flops() / least / 1e9;
  }

  void Try(const char* setting, std::string value, ProductSize size,
           const Tiling& tiling) {
    tuning_.attempts.push_back(
        {setting, std::move(value), Gflops(size, tiling)});
  }

  // The first of them is the default.
  absl::StatusOr<size_t> ChooseAmongLast(size_t count) {
    const std::span<Attempt> attempts = std::span(tuning_.attempts).last(count);
    const auto fastest =
        std::ranges::max_element(attempts, {}, [&](const Attempt& attempt) {
          return attempt.gflops.value_or(0.0) *
                 (&attempt == attempts.data() ? kLeastGain : 1);
        });
    RETURN_IF_ERROR(fastest->gflops.status());
    fastest->chosen = true;
    return fastest - attempts.begin();
  }

  const DeviceDescription& description_;
  std::shared_ptr<Device> device_;
  Tuning tuning_;
};

}  // namespace

std::span<const Tile> CandidateTiles() { return kCandidates; }

absl::StatusOr<Tuning> Tune(const DeviceDescription& description,
                            std::span<const Tile> tiles) {
  ASSIGN_OR_RETURN(std::shared_ptr<Device> device, Device::Open(description));
  Tuner tuner(description, std::move(device));
  for (int use = 0; use < Tiling::kUseCount; ++use) {
    RETURN_IF_ERROR(tuner.ChooseTile(use, tiles));
  }
  RETURN_IF_ERROR(tuner.ChooseBusyGroups());
  return tuner.tuning();
}

}  // namespace assay::opencl
